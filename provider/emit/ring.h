/*
 * The packed form: each thread appends to a ring of its own, and whoever holds the ring's lock
 * encodes and emits from it. The owner does when it is full, the background thread when it idles.
 *
 * Reading the trace's clock is most of the cost of a free. While just one thread records, its
 * operations need no times to be in order, so it may read the cycle counter instead; the times
 * are then interpolated between two readings of the clock.
 */
#pragma once

#include "base/trace_clock.h"
#include "emit/cycles.h"
#include "emit/thread.h"

/** Marks a time that is still a reading of the cycle counter. */
#define TIME_IS_CYCLES (1ULL << 63)

/** The thread that may read the cycle counter, or NULL. */
extern struct thread *cycles_thread HIDDEN;

void ring_make_room(struct thread *thread);

/** Stamps @op with the time and appends it to the calling thread's ring. */
ALWAYS_INLINE void ring_append(struct thread *thread, struct wire_op op)
{
	struct ring *ring = &thread->ring;

	if (UNLIKELY(ring->head == ring->limit))
		ring_make_room(thread);
	op.time = LOAD_RELAXED(cycles_thread) == thread ? cycles_now() | TIME_IS_CYCLES
							: trace_clock_now();
	ring->ops[ring->head % RING_OPS] = op;
	STORE_RELEASE(ring->head, ring->head + 1);
}

/** Lets the calling thread, so far the only one that records, read the cycle counter. */
void ring_allow_cycles(struct thread *thread);
/** Inside the gate: from now on every operation has an exact time, later than all so far. */
void rings_stop_cycles(struct thread *emitter);

/** Inside the gate: emits every thread's operations up to the time @until. */
void rings_flush(struct thread *emitter, uint64_t until);

/**
 * Inside the gate: emits at least the operations up to @time. It passes over the threads that have
 * done so themselves, since a busy one may hold its ring for as long as it waits for a CPU.
 */
void rings_catch_up(struct thread *emitter, uint64_t time);

/** Inside the gate: emits @count operations of @owner's that never were in its ring. */
void ring_emit_array(struct thread *emitter, struct thread *owner, const struct wire_op *ops,
		     uint32_t count);
