/* The traced process's life: its start, its forks, and its end by exit, exec or signal. */
#pragma once

#include <stdbool.h>

#include "emit/thread.h"

/** Under the guard, once LTTng has registered the provider: ends the early phase. */
void process_start(void);

/** Under the guard, when a session first wants the process: starts what recording needs. */
void process_activate(void);

/** False in a vfork child, which shares our memory but is another process. */
bool process_is_self(void);

/**
 * Emits all that is pending, then `process_end`. After an exit or a signal only the calling thread
 * records; before an exec the others wait. Safe in a signal handler.
 */
void process_end(enum wire_end reason, int status, const char *path);
/** Takes back a process_end() for an exec that has failed. */
void process_resume(void);

/** For a signal that may or may not end the process. The next tick takes it back. */
void process_end_perhaps(int signal_number);
/** For the background thread, inside the gate. */
void process_tick(void);

/** The parts of a fork that are ours. Signals are blocked and tables_lock is held. */
void process_reset_in_child(bool was_wanted);
/** Says once, under the parent's ids, that a child is not traced. */
void process_note_muted(void);

/** What process_emit_begin() has changed. */
struct emission {
	struct thread *thread;
	uint8_t guard;
};

/**
 * For hooks that emit an event of their own: enters the guard and the gate, and brings sessions up
 * to date. Returns false, having done nothing, unless the process is active.
 */
bool process_emit_begin(struct emission *emission);
void process_emit_end(const struct emission *emission);
