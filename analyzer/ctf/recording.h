/* Which traces `ustack record` made, and what it noted about them. */
#pragma once

#include <babeltrace2/babeltrace.h>

#include "analyzer/ctf/reader_state.h"

/** Returns the folder with a manifest that the absolute @path is in, or NULL. The caller frees it.
 */
char *recording_folder_above(const char *path);

/** The same for @stream, which source.ctf.fs names after its file. */
char *recording_folder_of(const bt_stream *stream);

/**
 * Sets @manifest to that in the absolute @folder, or to NULL. @reader keeps it, and warns of its
 * problems once. Fails only on an unknown version.
 */
bool recording_load(struct reader *reader, const char *folder, const struct manifest **manifest,
		    GError **error);

/** For a @trace that is in no folder with a manifest: warns if it once was. */
void recording_miss(struct reader *reader, const bt_trace *trace);
