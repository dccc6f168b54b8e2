#include "emit/ring.h"

#include "base/system.h"
#include "emit/announce.h"
#include "emit/gate.h"

/* Only a thread that is stuck in LTTng holds a ring for this long. */
#define MAX_LOCK_WAIT_NS (30000 * NS_PER_MS)

struct thread *cycles_thread;

static void clocks_read(uint64_t *cycles, uint64_t *time)
{
	*time = trace_clock_now();
	*cycles = cycles_now();
}

void ring_allow_cycles(struct thread *thread)
{
	clocks_read(&thread->ring.sync_cycles, &thread->ring.sync_time);
	STORE_RELEASE(cycles_thread, thread);
}

/* Gives the operations up to @head times of the trace's clock, which never fall. */
static void ring_settle_times(struct ring *ring, uint32_t head)
{
	uint64_t from_cycles = ring->sync_cycles;
	uint64_t from_time = ring->sync_time;
	uint64_t last_time = ring->last_time;

	clocks_read(&ring->sync_cycles, &ring->sync_time);

	uint64_t span = ring->sync_cycles - from_cycles;
	/* Clock ticks in a cycle, with 32 bits of fraction. */
	uint64_t rate = span ? ((unsigned __int128)(ring->sync_time - from_time) << 32) / span : 0;

	for (uint32_t at = ring->timed; at != head; at++) {
		uint64_t time = ring->ops[at % RING_OPS].time;

		if (time & TIME_IS_CYCLES) {
			int64_t cycles = (time ^ TIME_IS_CYCLES) - from_cycles;
			uint64_t within = cycles < 0                ? 0
					  : (uint64_t)cycles < span ? (uint64_t)cycles
								    : span;

			time = from_time + (uint64_t)((unsigned __int128)within * rate >> 32);
			/* It is no more exact than this, and the rest would only take up room. */
			time -= time % PACKED_COARSE_TICKS;
		}
		last_time = time > last_time ? time : last_time;
		ring->ops[at % RING_OPS].time = last_time;
	}
	ring->timed = head;
	ring->last_time = last_time;
}

/* Returns how many of the operations went into the batch. */
static uint32_t batch_emit(struct thread *emitter, struct thread *owner, const struct wire_op *ops,
			   uint32_t mask, uint32_t first, uint32_t count)
{
	struct packed_encoder *encoder = &emitter->encoder;

	announce_update(emitter);

	struct packed_event event = {
		.tid = owner->tid,
		.first = owner->ring.sequence++,
		.count = packed_encode_batch(encoder, ops, mask, first, count),
		.begin = ops[first & mask].time,
		.data = encoder->data,
	};

	event.size = encoder->size;
	emit_batch(&event);
	emitter->emitted[FORM_PACKED]++;
	return event.count;
}

/* Emits the operations up to the time @until, until no more than @keep are left. */
static void ring_drain(struct thread *emitter, struct thread *owner, uint64_t until, uint32_t keep)
{
	struct ring *ring = &owner->ring;
	/* A handler that ended the process from here would cut a batch in two. */
	uint64_t mask = signals_block();

	if (lock_take_within(&ring->lock, MAX_LOCK_WAIT_NS)) {
		uint32_t end = LOAD_ACQUIRE(ring->head);

		ring_settle_times(ring, end);
		while (end != ring->tail && ring->ops[(end - 1) % RING_OPS].time > until)
			end--;
		while (end - ring->tail > keep && packed_is_enabled())
			STORE_RELEASE(ring->tail, ring->tail + batch_emit(emitter, owner, ring->ops,
									  RING_OPS - 1, ring->tail,
									  end - ring->tail));
		if (!packed_is_enabled())
			STORE_RELEASE(ring->tail, end);
		lock_release(&ring->lock);
	}
	signals_restore(mask);
}

void ring_make_room(struct thread *thread)
{
	struct ring *ring = &thread->ring;

	while (ring->head - LOAD_ACQUIRE(ring->tail) == RING_OPS) {
		if (gate_enter(thread)) {
			/* What does not fill a second batch waits for more. */
			ring_drain(thread, thread, UINT64_MAX, RING_OPS / 2);
			gate_leave(thread);
		} else {
			/* The process has ended, and nobody will read this ring again. */
			ring->tail = ring->timed = ring->head;
		}
	}
	ring->limit = LOAD_ACQUIRE(ring->tail) + RING_OPS;
}

/* Without the lock, so it says yes where in doubt. */
static bool ring_has_older(const struct ring *ring, uint64_t time)
{
	uint32_t tail = LOAD_ACQUIRE(ring->tail);

	if (tail == LOAD_ACQUIRE(ring->head))
		return false;

	uint64_t oldest = LOAD_ACQUIRE(ring->ops[tail % RING_OPS].time);

	return oldest <= time || oldest & TIME_IS_CYCLES || tail != LOAD_ACQUIRE(ring->tail);
}

void rings_catch_up(struct thread *emitter, uint64_t time)
{
	FOR_EACH_THREAD (owner)
		if (ring_has_older(&owner->ring, time))
			ring_drain(emitter, owner, UINT64_MAX, 0);
}

void rings_flush(struct thread *emitter, uint64_t until)
{
	FOR_EACH_THREAD (owner)
		if (LOAD_ACQUIRE(owner->ring.tail) != LOAD_ACQUIRE(owner->ring.head))
			ring_drain(emitter, owner, until, 0);
}

void rings_stop_cycles(struct thread *emitter)
{
	struct thread *owner = __atomic_exchange_n(&cycles_thread, NULL, __ATOMIC_SEQ_CST);

	if (owner)
		ring_drain(emitter, owner, UINT64_MAX, RING_OPS);
}

void ring_emit_array(struct thread *emitter, struct thread *owner, const struct wire_op *ops,
		     uint32_t count)
{
	for (uint32_t done = 0; done < count;)
		done += batch_emit(emitter, owner, ops, UINT32_MAX, done, count - done);
}
