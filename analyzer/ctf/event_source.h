/* What the reader works out about an event class, when it meets the first event of it. */
#pragma once

#include "analyzer/ctf/event_layout.h"
#include "analyzer/ctf/reader_state.h"

struct event_source {
	struct event_layout layout;
	/** A reference, so that no other class can get its address, or that of its trace class. */
	const bt_event_class *class;
	const bt_trace_class *trace_class;
	const char *host;
	/** The recording that it is part of, or NULL. */
	const struct manifest *manifest;
	struct trace_clock clock;
	/** The pid that a trace of per-process buffers names for all of its events, or 0. */
	int32_t trace_pid;
	/** Whether it is a dl event in a trace that has the more exact lib events. */
	bool is_superseded;
};

/** Returns an empty table for `sources` of struct reader. */
GHashTable *event_sources_create(void);

/** Fails where nothing can be made of such events: a manifest's version, a missing context. */
const struct event_source *event_source_find(struct reader *reader, const bt_event *event,
					     GError **error);

static inline bool event_source_has_pid(const struct event_source *source)
{
	return source->layout.names_process || event_layout_has(&source->layout, CONTEXT_PID) ||
	       source->trace_pid;
}
