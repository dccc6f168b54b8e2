#include "analyzer/collector/guest_ring.h"

#include <glib.h>

#include "base/system.h"

bool guest_ring_init(struct guest_ring *ring, struct shared_ring *shared, uint32_t slot,
		     struct clock_pair before)
{
	*ring = (struct guest_ring){.shared = shared, .slot = slot, .owner = shared->owner};
	ring->timer.to = before;
	ring->timer.last_time = ring->owner.since;
	return ring->owner.check == shared_owner_check(&ring->owner) && ring->owner.pid > 0 &&
	       ring->owner.tid > 0 &&
	       (ring->owner.capacity == SHARED_LARGE_RING_OPS ||
		ring->owner.capacity == SHARED_SMALL_RING_OPS);
}

void guest_ring_look(struct guest_ring *ring)
{
	struct shared_ring *shared = ring->shared;
	int life = LOAD_ACQUIRE(shared->life.__data.__lock);

	ring->has_ended |= life == FUTEX_OWNER_DIED;
	ring->pause = LOAD_ACQUIRE(shared->pause);
	ring->head = LOAD_ACQUIRE(shared->ring.head);
	/* The mutex is free only where the kernel has no robust ones. */
	if ((life && life != ring->owner.tid && !ring->has_ended) ||
	    memcmp(&shared->owner, &ring->owner, sizeof(ring->owner)) != 0)
		ring->is_damaged = true;
	/* The writer's next operation puts its head right. */
	if (ring->head - ring->tail > ring->owner.capacity) {
		ring->is_damaged = true;
		ring->head = ring->tail;
	}
}

static void note_words_copy(const struct guest_ring *ring, uint64_t *words, uint32_t count)
{
	const uint64_t *notes = shared_ring_notes(ring->shared);

	for (uint32_t i = 0; i < count; i++)
		words[i] = notes[(ring->notes_tail + i) & (ring->owner.capacity - 1)];
}

static const char *string_copy(char *string, const char *from, size_t bytes)
{
	memcpy(string, from, bytes);
	string[bytes] = '\0';
	return from + bytes;
}

static bool note_parse(const struct guest_ring *ring, uint32_t available, struct guest_note *note)
{
	uint64_t words[SHARED_MAX_NOTE_WORDS];
	struct shared_note *head = &note->head;
	const uint32_t head_words = sizeof(*head) / sizeof(*words);

	if (available > ring->owner.capacity || available < head_words)
		return false;
	note_words_copy(ring, words, head_words);
	memcpy(head, words, sizeof(*head));
	if (head->words > MIN(available, SHARED_MAX_NOTE_WORDS) ||
	    head->event_bytes > sizeof(note->event) - SHARED_NOTE_EVENT_OFFSET ||
	    MAX(head->name_bytes, head->text_bytes) > SHARED_MAX_TEXT_BYTES ||
	    head->words != shared_note_words(head))
		return false;
	note_words_copy(ring, words, head->words);
	if (shared_note_check(words, UINT32_MAX, 0, head->words) != head->check)
		return false;

	const char *body = (const char *)(words + head_words);

	note->event = (struct wire_event){.name = note->name, .text = note->text};
	memcpy((char *)&note->event + SHARED_NOTE_EVENT_OFFSET, body, head->event_bytes);
	string_copy(note->text, string_copy(note->name, body + head->event_bytes, head->name_bytes),
		    head->text_bytes);
	return note->event.type < WIRE_EVENT_COUNT &&
	       (note->event.type != WIRE_EVENT_MODULE ||
		note->event.module.build_id_size <= sizeof(note->event.module.build_id));
}

bool guest_ring_peek_note(struct guest_ring *ring, struct guest_note *note)
{
	uint32_t head = LOAD_ACQUIRE(ring->shared->notes_head);

	if (head == ring->notes_tail)
		return false;
	if (note_parse(ring, head - ring->notes_tail, note))
		return true;
	ring->is_damaged = true;
	/*
	 * Nothing says where the next one starts, so all are dropped. A tail that followed a wild
	 * head would leave the writer no room for the next note, which puts that head right.
	 */
	if (head - ring->notes_tail <= ring->owner.capacity)
		ring->notes_tail = head;
	return false;
}

void guest_ring_take_note(struct guest_ring *ring, const struct guest_note *note)
{
	ring->notes_tail += note->head.words;
	ring->note_words_read += note->head.words;
}

uint32_t guest_ring_take_ops(struct guest_ring *ring, uint32_t stack_end, uint64_t until,
			     struct wire_op *ops, uint32_t capacity)
{
	const struct wire_op *slots = shared_ring_ops(ring->shared, ring->owner.capacity);
	const uint32_t mask = ring->owner.capacity - 1, head = ring->head;
	/* Copies, which the compiler can keep in registers. */
	struct ring_timer timer = ring->timer;
	uint32_t tail = ring->tail, count = 0;

	for (; tail != head && count < capacity; tail++) {
		struct wire_op op = slots[tail & mask];
		bool is_sound = ring_op_unseal(&op, tail);

		/* A clock that runs ahead of ours is that of another time namespace. */
		if (G_UNLIKELY(!is_sound || op.type >= WIRE_OP_COUNT || op.stack >= stack_end ||
			       (int64_t)op.time > (int64_t)timer.to.time)) {
			ring->is_damaged = true;
			continue;
		}
		op.time = ring_timer_settle(&timer, op.time);
		if (G_UNLIKELY(op.time > until))
			break;
		ops[count++] = op;
	}
	ring->timer = timer;
	ring->ops_read += tail - ring->tail;
	ring->tail = tail;
	return count;
}

void guest_ring_release_room(struct guest_ring *ring)
{
	struct shared_ring *shared = ring->shared;

	/* Even if they have not moved, since a wild write may have changed them. */
	if (LOAD_RELAXED(shared->ring.tail) != ring->tail)
		STORE_RELEASE(shared->ring.tail, ring->tail);
	if (LOAD_RELAXED(shared->notes_tail) != ring->notes_tail)
		STORE_RELEASE(shared->notes_tail, ring->notes_tail);
	/* Either the writer sees the room, or this sees the writer. */
	if (__atomic_exchange_n(&shared->is_waiting, 0, __ATOMIC_SEQ_CST))
		futex_wake(&shared->is_waiting, 1);
}

uint64_t guest_ring_resident_bytes(const struct guest_ring *ring)
{
	uint64_t ops_written = ring->ops_read + (ring->head - ring->tail);

	return MIN(ops_written, ring->owner.capacity) * sizeof(struct wire_op) +
	       MIN(ring->note_words_read, ring->owner.capacity) * sizeof(uint64_t);
}
