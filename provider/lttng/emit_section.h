/*
 * The provider fires every tracepoint inside the emit section, between outlet_section_enter() and
 * outlet_section_leave(). That has two reasons, in liblttng-ust 2.13 to 2.15.
 *
 * A tracepoint is a cancellation point: finishing a sub-buffer calls write(), and waiting for room
 * poll(). The section turns cancellation off. And a thread that dies inside a tracepoint wedges the
 * buffers that all of the user's processes share, so one that is about to end the process first
 * waits for the others to leave the section.
 */
#pragma once

#include "record/outlet.h"
#include "record/thread.h"

/** Keeps all other threads out, and waits a while for them to leave. False if it is closed. */
bool emit_section_hold(struct thread_state *thread);
bool emit_section_is_held_by(const struct thread_state *thread);
void emit_section_reopen(void);
/** Turns other threads away for good, rather than make them wait. */
void emit_section_close(void);
/** Whether @thread is the one that closed it. */
bool emit_section_is_closed_by(const struct thread_state *thread);
