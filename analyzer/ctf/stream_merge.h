/*
 * Reads the streams of trace folders in time order. Babeltrace's own muxer gives up on every stream
 * at the first error in one, and refuses clocks that it cannot compare; this goes on without it.
 */
#pragma once

#include "analyzer/ctf/ctf_folder.h"
#include "analyzer/ctf/ctf_source.h"

/** Pushes every message of @folders, which are of struct ctf_folder, to @reader, and finishes. */
bool stream_merge_run(struct reader *reader, const bt_component_class_source *class,
		      const GPtrArray *folders, progress_handler progress, void *progress_data,
		      GError **error);
