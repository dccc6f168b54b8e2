/* Keeps every session told of the process, its modules, stacks, threads and notices. */
#pragma once

#include "emit/thread.h"

/** Starts over for a new process. @is_from_start: a session has wanted it from its beginning. */
void announce_reset(bool forked, bool is_from_start);

/** Inside the gate: emits what is new, or everything if a session may lack it. */
void announce_update(struct thread *thread);

/** Inside the gate: notes and emits a thread's name. */
void announce_thread_name(int32_t tid, const char *name);
