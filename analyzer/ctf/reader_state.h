/* The inside of a reader, for the files that make it up. */
#pragma once

#include "analyzer/base/id_map.h"
#include "analyzer/ctf/reader_types.h"
#include "analyzer/trace/inflater.h"
#include "analyzer/trace/manifest.h"
#include "analyzer/trace/trace_state.h"

#define READER_ERROR g_quark_from_static_string("ustack-reader")

struct reader {
	struct reader_options options;
	struct trace_facts facts;
	struct trace_state trace;

	/** The stacks whose saved names have been taken. */
	struct id_map saved_stacks;

	/** From an event class to its struct event_source. */
	GHashTable *sources;
	/** Of struct collector_source. */
	GArray *collectors;
	/** From a folder to its struct manifest, or to NULL. */
	GHashTable *manifests_by_folder;
	/** Owns every struct manifest, in the order that they were found. */
	GPtrArray *manifests;
	/** That of the message being read, where its source knows; otherwise NULL. */
	const struct manifest *manifest;
	bool is_finished;
	/** Whether one recording comes in excerpts, each of which Babeltrace takes for a new trace.
	 */
	bool is_following;

	/** The `data` of the packed event being read. */
	struct inflater *inflater;
	uint8_t packed_data[WIRE_MAX_COMPRESSED_BYTES];
};

/** The helper process of one `ustack record`, which emits for all processes that it records. */
struct collector_source {
	const struct bt_trace_class *trace_class;
	/** Its own `vpid` context, or 0 without one. */
	int32_t pid;
	struct watermark *watermark;
};
