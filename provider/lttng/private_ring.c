#include "lttng/private_ring.h"

#include <errno.h>

#include "base/assertion.h"
#include "base/signal_mask.h"
#include "base/system.h"
#include "lttng/events.h"
#include "record/announce.h"
#include "record/ring_writer.h"
#include "record/stack_ids.h"

/* Only a thread that is stuck in LTTng holds a ring for this long. */
#define MAX_LOCK_WAIT_NS (30000 * NS_PER_MS)
#define RING_MASK (PRIVATE_RING_OPS - 1)

/* The stacks below @told_stacks are known to this audience. Both move under tables_lock. */
static uint64_t told_audience;
static uint32_t told_stacks;

static struct clock_pair clocks_read(void)
{
	uint64_t time = trace_clock_now();

	return (struct clock_pair){cycles_now(), time};
}

bool outlet_thread_open(struct thread_state *thread)
{
	struct thread_outlet *own = outlet_of(thread) ?: pages_map(sizeof(*own));

	if (!own)
		return false;
	own->sequence = 0;
	own->timer.to = clocks_read();
	thread->writer.ops = own->ops;
	thread->writer.mask = RING_MASK;
	thread->writer.head = thread->writer.limit = own->ring.head;
	STORE_RELEASE(thread->writer.ring, &own->ring);
	return true;
}

bool outlet_thread_is_gone(const struct thread_state *thread)
{
	const struct thread_outlet *own = outlet_of(thread);

	return !own || (SYSTEM_CALL(SYS_tgkill, own_pid, thread->tid, 0) == -ESRCH &&
			LOAD_ACQUIRE(own->ring.tail) == LOAD_ACQUIRE(own->ring.head) &&
			!LOAD_ACQUIRE(own->lock.owner));
}

void outlet_thread_close(struct thread_state *thread)
{
	pages_unmap(outlet_of(thread), sizeof(struct thread_outlet));
	thread->writer = (struct ring_writer){0};
}

/* Stacks wait for the first batch that may use them. */
bool outlet_define_stack(uint32_t id, const struct numbered_stack *node)
{
	(void)id, (void)node;
	return true;
}

static void stacks_emit(struct packed_encoder *encoder)
{
	for (uint32_t end = stack_ids_end(); told_stacks < end;) {
		struct wire_packed event = {.first = told_stacks, .data = encoder->data};

		encoder->size = 0;
		for (uint32_t id = event.first; id < end; id++, event.count++) {
			struct wire_stack stack = stack_node_describe(id, stack_node_at(id));

			if (!packed_encode_stack(encoder, id, stack.parent, stack.module,
						 stack.address))
				break;
		}
		packed_pad(encoder);
		event.size = encoder->size;
		emit_stacks(&event);
		STORE_RELEASE(told_stacks, event.first + event.count);
	}
}

void stacks_announce(struct thread_state *emitter)
{
	announce_update(emitter);
	if (!packed_is_enabled() || (LOAD_ACQUIRE(told_audience) == outlet_audience() &&
				     LOAD_ACQUIRE(told_stacks) == stack_ids_end()))
		return;
	lock_take(&tables_lock);

	uint64_t audience = outlet_audience();

	/* Again, since the newest stacks may be in modules that are newer still. */
	announce_update(emitter);
	if (told_audience != audience)
		STORE_RELAXED(told_stacks, WIRE_FIRST_STACK);
	STORE_RELEASE(told_audience, audience);
	stacks_emit(&outlet_of(emitter)->encoder);
	lock_release(&tables_lock);
}

void stacks_announce_afresh(void)
{
	told_audience = 0;
}

/* Returns how many of the operations went into the batch. */
static uint32_t batch_emit(struct thread_state *emitter, struct thread_state *owner,
			   const struct wire_op *ops, uint32_t mask, uint32_t first, uint32_t count)
{
	struct packed_encoder *encoder = &outlet_of(emitter)->encoder;

	ASSERT(outlet_of(emitter)->section_depth);
	stacks_announce(emitter);

	struct wire_packed event = {
		.tid = owner->tid,
		.first = outlet_of(owner)->sequence++,
		.count = packed_encode_batch(encoder, ops, mask, first, count),
		.begin = ops[first & mask].time,
		.data = encoder->data,
	};

	event.size = encoder->size;
	emit_batch(&event);
	outlet_of(emitter)->emitted[WIRE_FORM_PACKED]++;
	return event.count;
}

static void times_settle(struct thread_outlet *own, uint32_t head)
{
	ring_timer_advance(&own->timer, &own->ring, clocks_read());

	/* A copy, which the compiler can keep in registers. */
	struct ring_timer timer = own->timer;

	for (uint32_t at = own->timed; at != head; at++) {
		struct wire_op *op = &own->ops[at & RING_MASK];

		op->type &= ~RING_CHECK_MASK;
		op->time = ring_timer_settle(&timer, op->time);
	}
	own->timer = timer;
	own->timed = head;
}

/* Emits the operations up to the time @until, until no more than @keep are left. */
static void ring_drain(struct thread_state *emitter, struct thread_state *owner, uint64_t until,
		       uint32_t keep)
{
	struct thread_outlet *own = outlet_of(owner);
	struct ring *ring = &own->ring;
	/* A handler that ended the process from here would cut a batch in two. */
	uint64_t mask = signals_block();

	if (lock_take_within(&own->lock, MAX_LOCK_WAIT_NS)) {
		uint32_t end = LOAD_ACQUIRE(ring->head);

		ASSERT(end - ring->tail <= PRIVATE_RING_OPS);
		times_settle(own, end);
		while (end != ring->tail && own->ops[(end - 1) & RING_MASK].time > until)
			end--;
		while (end - ring->tail > keep && packed_is_enabled())
			STORE_RELEASE(ring->tail,
				      ring->tail + batch_emit(emitter, owner, own->ops, RING_MASK,
							      ring->tail, end - ring->tail));
		if (!packed_is_enabled())
			STORE_RELEASE(ring->tail, end);
		lock_release(&own->lock);
	}
	signals_restore(mask);
}

bool outlet_make_room(struct thread_state *thread)
{
	TRACER_SCOPE(entry);
	struct ring_writer *writer = &thread->writer;

	while (writer->head - LOAD_ACQUIRE(writer->ring->tail) == PRIVATE_RING_OPS) {
		/* Then the process has ended, and nobody will read this ring again. */
		if (!outlet_section_enter(thread))
			return false;
		/* What does not fill a second batch waits for more. */
		ring_drain(thread, thread, UINT64_MAX, PRIVATE_RING_OPS / 2);
		outlet_section_leave(thread);
	}
	writer->limit = LOAD_ACQUIRE(writer->ring->tail) + PRIVATE_RING_OPS;
	return true;
}

/* Without the lock, so it says yes where in doubt. */
static bool ring_has_older(const struct thread_outlet *own, uint64_t time)
{
	uint32_t tail = LOAD_ACQUIRE(own->ring.tail);

	if (tail == LOAD_ACQUIRE(own->ring.head))
		return false;

	uint64_t oldest = LOAD_ACQUIRE(own->ops[tail & RING_MASK].time);

	return oldest <= time || oldest & RING_TIME_IS_CYCLES ||
	       tail != LOAD_ACQUIRE(own->ring.tail);
}

void rings_catch_up(struct thread_state *emitter, uint64_t time)
{
	FOR_EACH_THREAD (owner)
		if (outlet_of(owner) && ring_has_older(outlet_of(owner), time))
			ring_drain(emitter, owner, UINT64_MAX, 0);
}

void rings_flush(struct thread_state *emitter, uint64_t until)
{
	FOR_EACH_THREAD (owner)
		if (outlet_of(owner) && ring_has_older(outlet_of(owner), UINT64_MAX))
			ring_drain(emitter, owner, until, 0);
}

void ring_emit_array(struct thread_state *emitter, struct thread_state *owner,
		     const struct wire_op *ops, uint32_t count)
{
	for (uint32_t done = 0; done < count;)
		done += batch_emit(emitter, owner, ops, UINT32_MAX, done, count - done);
}

uint64_t rings_count_emitted(enum wire_form form)
{
	uint64_t count = 0;

	FOR_EACH_THREAD (thread)
		count += outlet_of(thread) ? LOAD_RELAXED(outlet_of(thread)->emitted[form]) : 0;
	return count;
}
