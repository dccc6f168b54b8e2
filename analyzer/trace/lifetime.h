/*
 * Where one program image begins and ends, and what the trace lacks of it by then. A pid can stand
 * for several in turn, and an announced end can be taken back.
 */
#pragma once

#include "analyzer/ctf/reader_state.h"

struct spawn {
	struct process *parent;
	int32_t pid;
	const char *path;
};

/** Returns the process that @event belongs to, which may be a new one under an old @pid. */
struct process *lifetime_process(struct reader *reader, const char *host, int32_t pid,
				 const struct event_view *event);

/** Takes a `process`, `process_end` or `spawn` event. */
void lifetime_take(struct reader *reader, struct process *process, const struct event_view *event);

/**
 * Takes a state dump's `procname` or `end`, after the object list has. They alone tell of an exec
 * where the provider does not. Returns the process that goes on.
 */
struct process *lifetime_take_dump(struct reader *reader, struct process *process,
				   const struct event_view *event);

/** Ends every process that has not ended. */
void lifetime_finish(struct reader *reader);

/** Warns of what @process lacks, once all of its operations have been delivered. */
void lifetime_review(struct reader *reader, struct process *process);
