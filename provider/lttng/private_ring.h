/*
 * The packed form in the provider. Whoever holds a ring's lock encodes and emits from it: the owner
 * when it is full, and the background thread when it idles. Call these inside the emit section.
 */
#pragma once

#include "lttng/thread_outlet.h"

/** As announce_update(), and then emits the stacks that a session may lack. */
void stacks_announce(struct thread_state *emitter);
/** In a forked child. */
void stacks_announce_afresh(void);

/** Emits every thread's operations up to the time @until. */
void rings_flush(struct thread_state *emitter, uint64_t until);

/**
 * Emits at least the operations up to @time. It passes over the threads that have done so
 * themselves, since a busy one may hold its ring for as long as it waits for a CPU.
 */
void rings_catch_up(struct thread_state *emitter, uint64_t time);

/** Emits @count operations of @owner's that never were in its ring. */
void ring_emit_array(struct thread_state *emitter, struct thread_state *owner,
		     const struct wire_op *ops, uint32_t count);

/** How many operation events or batches all threads have emitted. */
uint64_t rings_count_emitted(enum wire_form form);
