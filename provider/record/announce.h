/* Emits the events other than operations, and first whatever a reader needs to make sense of them.
 */
#pragma once

#include "record/thread.h"
#include "wire/event.h"

/**
 * Starts over for a new process, and returns its `instance`. @is_from_start: someone has wanted it
 * from its beginning.
 */
uint64_t announce_reset(int32_t parent_pid, bool is_forked, bool is_from_start);

/**
 * Inside the emit section: emits what is new about the process, its modules, threads and notices,
 * or all of it if a reader may lack it. Returns false if there was no room for some.
 */
bool announce_update(struct thread_state *thread);

/** Inside the tracer, before a thread's operations: names it, and ends another's time alone. */
void announce_thread(struct thread_state *thread);

/** Inside the tracer: returns the calling thread inside the emit section, all told, or else NULL.
 */
struct thread_state *announce_section_open(void);

/* The rest may be called from outside the tracer, and do nothing unless the process is wanted. */

/** With a NULL @event it only does as announce_update(). */
void announce_event(const struct wire_event *event);

/** Emits an event whose place among the operations matters, and so differs from them in time. */
void announce_mark(enum wire_event_type type, const char *name, const void *caller);

void announce_thread_name(int32_t tid, const char *name);
