/* What the provider keeps for each thread beside its ring. It is in the process's own memory. */
#pragma once

#include "record/thread.h"
#include "wire/event.h"
#include "wire/packed_encoder.h"

#define PRIVATE_RING_OPS 1024

/**
 * The last stack of a per-call event, in the event's order. It grows down from
 * frames[WIRE_MAX_DEPTH], so the callers that the next stack shares stay in place, and the zeros
 * that pad an event follow them.
 */
struct event_stack {
	uint32_t depth;
	/** As in the walker's frames. */
	uint64_t hashes[1 + WIRE_MAX_DEPTH];
	uint64_t frames[WIRE_MAX_DEPTH + WIRE_PER_CALL_DEPTH];
};

struct thread_outlet {
	/** Its `tail` moves once LTTng has the operations. */
	struct ring ring;
	/** Whoever holds it reads the ring, and may change the next three. */
	struct lock lock;
	struct ring_timer timer;
	/** Operations before this one have times of the trace's clock. */
	uint32_t timed;
	uint32_t sequence;
	/** How many times the thread is inside the emit section, and what to restore on leaving. */
	uint32_t section_depth;
	int saved_cancel_state;
	/** Operation events and batches. It carries over to the state's next thread. */
	uint64_t emitted[WIRE_FORM_COUNT];
	struct event_stack stack;
	struct wire_op ops[PRIVATE_RING_OPS] __attribute__((aligned(64)));
	struct packed_encoder encoder;
};

/** NULL only for a state that no thread has had yet. */
static inline struct thread_outlet *outlet_of(const struct thread_state *thread)
{
	return (struct thread_outlet *)LOAD_ACQUIRE(thread->writer.ring);
}
