/* Stamps operations and puts them in the calling thread's ring. See wire/ring.h. */
#pragma once

#include "base/trace_clock.h"
#include "record/outlet.h"
#include "record/thread.h"
#include "wire/cycles.h"

/** The thread that may read the cycle counter in place of the clock, or NULL. */
extern struct thread_state *cycles_thread HIDDEN;

ALWAYS_INLINE void ring_append(struct thread_state *thread, struct wire_op op)
{
	struct ring_writer *writer = &thread->writer;

	if (UNLIKELY(writer->head == writer->limit) && !outlet_make_room(thread))
		return;
	op.time = LOAD_RELAXED(cycles_thread) == thread ? cycles_now() | RING_TIME_IS_CYCLES
							: trace_clock_now();
	ring_put(writer, op);
}

/** Lets the calling thread, so far the only one that records, read the cycle counter. */
void cycles_allow(void);
/** From now on every operation has an exact time, later than all so far. */
void cycles_stop(void);

/** Waits for the clock's next tick, so that what follows has a later time than what came before. */
void clock_await_tick(void);
