/* The inside of a reader, for the files that make it up. */
#pragma once

#include "analyzer/base/id_map.h"
#include "analyzer/trace/findings.h"
#include "analyzer/trace/manifest.h"
#include "analyzer/trace/timeline.h"

#define READER_ERROR g_quark_from_static_string("ustack-reader")

/** What the reader has worked out about an event class. */
struct event_source {
	struct event_layout layout;
	/** A reference, so that no other class can get its address. */
	const bt_event_class *class;
	const char *host;
	/** The recording that it is part of, or NULL. */
	const struct manifest *manifest;
	struct trace_clock clock;
	/** The pid that a trace of per-process buffers names for all of its events, or 0. */
	int32_t trace_pid;
	/** Whether it is a dl event in a trace that has the more exact lib events. */
	bool is_superseded;
	bool was_checked;
};

/** What LTTng says that it dropped. */
struct losses {
	uint64_t events;
	uint64_t packets;
	/** Whether there was a loss of unknown size. */
	bool uncounted;
	/** From an interned host to when its last loss in user space ended, as an int64_t. */
	GHashTable *until_ns;
};

struct reader {
	struct reader_options options;
	struct trace_facts facts;
	struct findings findings;
	struct losses losses;
	struct stack_table *stacks;
	struct module_set modules;
	struct process_set processes;
	struct timeline *timeline;

	/** The stacks whose saved names have been taken. */
	struct id_map saved_stacks;

	/** From an event class to its struct event_source. */
	GHashTable *sources;
	/** From a folder to its struct manifest, or to NULL. */
	GHashTable *manifests;
	/** That of the message being read, where its source knows; otherwise NULL. */
	const struct manifest *manifest;
	/** The processes that have exited and are not yet closed, oldest first. */
	GQueue exited;
	/** Of struct spawn: programs that were started and have not announced themselves. */
	GArray *spawns;

	int64_t now_ns;
	/** The time of the first event, or TIME_MIN_NS. */
	int64_t start_ns;
	bool is_finished;
};

/** reader_push() for a caller that has the message's time, or TIME_MIN_NS if it has none. */
bool reader_push_at(struct reader *reader, const bt_message *message, int64_t time_ns,
		    GError **error);

/** Adds a record about @process, of the present time. */
void reader_add_record(struct reader *reader, struct process *process, struct record record);

/** Gives @thread a @name from now on, unless it has that one. */
void reader_name_thread(struct reader *reader, struct thread *thread, const char *name);
