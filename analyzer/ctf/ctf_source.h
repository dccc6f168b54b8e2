/* Babeltrace's CTF reader, source.ctf.fs, kept quiet. */
#pragma once

#include <babeltrace2/babeltrace.h>
#include <glib.h>
#include <stdbool.h>

/** Returns a reference to the component class. */
const bt_component_class_source *ctf_source_load(GError **error);
/** The same for filter.utils.muxer. */
const bt_component_class_filter *ctf_muxer_load(GError **error);

/**
 * Adds one component for the folders @paths, which are parts of one trace. Returns NULL, and leaves
 * Babeltrace's error for babeltrace_take_error(), if it refuses them. @graph is then of no use.
 */
const bt_component_source *ctf_source_add(const bt_component_class_source *class, bt_graph *graph,
					  const char *name, const GPtrArray *paths);

/** Returns what the parts of one trace have in common, which the caller frees. */
char *ctf_source_group(const bt_component_class_source *class, const char *path);

/**
 * Whether each of the folders @paths can be opened. It is tried in a child process, because some
 * damage makes Babeltrace abort.
 */
bool ctf_source_can_open(const bt_component_class_source *class, const char *const *paths,
			 size_t count);

/** Clears Babeltrace's error. Returns the gist of its first cause, which the caller frees. */
char *babeltrace_take_error(void);
