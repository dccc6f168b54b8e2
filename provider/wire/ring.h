/*
 * A thread's ring: operations that wait to be encoded. One thread writes, and one at a time reads.
 * Positions only rise, and operation N is in the slot N & mask.
 *
 * Reading the trace's clock is most of the cost of a free. While just one thread of a process
 * records, its operations need no exact times to be in order, so it may stamp them with the cycle
 * counter. The reader then interpolates between two readings of the clock.
 */
#pragma once

#include <stdbool.h>

#include "compiler.h"
#include "wire/packed_model.h"

/** Marks a time that is still a reading of the cycle counter. */
#define RING_TIME_IS_CYCLES (1ULL << 63)

/** What both ends see. Each end's position has a cache line of its own. */
struct ring {
	uint32_t head __attribute__((aligned(64)));
	uint32_t tail __attribute__((aligned(64)));
	/** 0, or a time of the trace's clock that no operation stamped in cycles comes after. */
	uint64_t cycles_until;
};

/** The writer's own copies, so that nothing in the ring can send it out of bounds. */
struct ring_writer {
	struct wire_op *ops;
	/** NULL if the thread has no ring. */
	struct ring *ring;
	uint32_t head;
	/** The head at which it must ask for room. */
	uint32_t limit;
	uint32_t mask;
};

/** In a ring, an operation's `type` has a check of the rest, and of its position, in these bits. */
#define RING_CHECK_MASK 0xffffff00U

ALWAYS_INLINE uint32_t ring_op_check(struct wire_op op, uint32_t position)
{
	uint64_t sum = op.time + op.ptr + 3 * op.size + 5 * op.detail + 9 * op.other + op.type +
		       ((uint64_t)op.stack << 32) + position + 1;

	return (uint32_t)(sum * 0x9e3779b97f4a7c15ULL >> 32) & RING_CHECK_MASK;
}

/** Takes the check out of @op, and returns whether it held. */
ALWAYS_INLINE bool ring_op_unseal(struct wire_op *op, uint32_t position)
{
	uint32_t check = op->type & RING_CHECK_MASK;

	op->type &= ~RING_CHECK_MASK;
	return check == ring_op_check(*op, position);
}

/** For a writer that is short of its limit. */
ALWAYS_INLINE void ring_put(struct ring_writer *writer, struct wire_op op)
{
	uint32_t head = writer->head;

	op.type |= ring_op_check(op, head);
	writer->ops[head & writer->mask] = op;
	writer->head = head + 1;
	STORE_RELEASE(writer->ring->head, head + 1);
}

/** One moment on both clocks. */
struct clock_pair {
	uint64_t cycles, time;
};

/** Turns the stamps of one ring into times of the trace's clock, which never fall. */
struct ring_timer {
	struct clock_pair from, to;
	/** Clock ticks in a cycle, with 32 bits of fraction. */
	uint64_t rate;
	uint64_t ceiling;
	uint64_t last_time;
};

/** For the operations that have come since the last call. Read the head before taking @now. */
static inline void ring_timer_advance(struct ring_timer *timer, const struct ring *ring,
				      struct clock_pair now)
{
	uint64_t span = now.cycles - timer->to.cycles;

	timer->from = timer->to;
	timer->to = now;
	timer->rate = span ? ((unsigned __int128)(now.time - timer->from.time) << 32) / span : 0;
	timer->ceiling = __atomic_load_n(&ring->cycles_until, __ATOMIC_SEQ_CST) ?: UINT64_MAX;
}

ALWAYS_INLINE uint64_t ring_timer_settle(struct ring_timer *timer, uint64_t stamp)
{
	uint64_t time = stamp;

	if (stamp & RING_TIME_IS_CYCLES) {
		uint64_t span = timer->to.cycles - timer->from.cycles;
		int64_t cycles = (int64_t)((stamp ^ RING_TIME_IS_CYCLES) - timer->from.cycles);
		uint64_t within = cycles < 0                ? 0
				  : (uint64_t)cycles < span ? (uint64_t)cycles
							    : span;

		time = timer->from.time + (uint64_t)((unsigned __int128)within * timer->rate >> 32);
		time = time < timer->ceiling ? time : timer->ceiling;
		/* It is no more exact than this, and the rest would only take up room. */
		time -= time % PACKED_COARSE_TICKS;
	}
	return timer->last_time = time > timer->last_time ? time : timer->last_time;
}
