/*
 * Where one program image begins and ends. A pid can stand for several in turn, and an end that
 * the provider has announced can be taken back.
 */
#pragma once

#include "analyzer/trace/trace_state.h"

/** A `process` event. Its strings are borrowed. */
struct announcement {
	enum event_form form;
	uint64_t instance;
	int32_t parent_pid;
	bool is_forked;
	bool is_late;
	bool is_collected;
	uint64_t pauses;
	uint64_t sample_bytes;
	const char *name;
	const char *path;
};

/** A `process_end` event. */
struct ending {
	enum event_form form;
	/** An enum wire_end. */
	uint64_t reason;
	int32_t status;
	uint64_t emitted;
	int32_t tid;
	const char *path;
};

/** Returns the live process of @key, which is new if there was none. */
struct process *lifetime_find(struct trace_state *state, const struct process_key *key);

/** Ends @old, as @unseen_end unless it has told better. Returns the next image under its pid. */
struct process *lifetime_succeed(struct trace_state *state, struct process *old,
				 enum process_end unseen_end);

/**
 * Returns the process that is announced: @process, or the next under its pid. @collector is the
 * one that emitted the event late, or NULL.
 */
struct process *lifetime_announce(struct trace_state *state, struct process *process,
				  const struct announcement *announcement,
				  struct watermark *collector);

void lifetime_end(struct trace_state *state, struct process *process, const struct ending *ending);

/*
 * A state dump's `procname`, and its `end` after the object list has taken it. They alone tell of
 * an exec where the provider does not. The second returns the process that goes on.
 */
void lifetime_name_dump(struct trace_state *state, struct process *process, const char *name);
struct process *lifetime_end_dump(struct trace_state *state, struct process *process);

/** Ends every process that has not ended. */
void lifetime_finish(struct trace_state *state);

/**
 * Takes a @record that is about to be delivered. What records show of a process or a thread
 * changes here, in their order, and not when a message is read.
 */
void lifetime_show(struct trace_state *state, const struct record *record);
