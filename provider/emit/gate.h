/*
 * Every emission happens inside the gate. It keeps a tracepoint from being a cancellation point
 * or changing errno, and it lets a thread that is about to end the process wait until no other is
 * inside one: a thread killed there wedges the buffers that all of the user's processes share.
 */
#pragma once

#include "emit/thread.h"

/** Waits while another thread holds the gate. Returns false if it has been closed. */
bool gate_enter(struct thread *thread);
void gate_leave(struct thread *thread);

/** Keeps all other threads out, and waits a while for them to leave. False if it is closed. */
bool gate_hold(struct thread *thread);
bool gate_is_held_by(const struct thread *thread);
void gate_reopen(void);
/** Turns other threads away for good, rather than make them wait. */
void gate_close(void);
/** Whether @thread is the one that closed it. */
bool gate_is_closed_by(const struct thread *thread);
