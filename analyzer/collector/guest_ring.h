/*
 * The reader's end of one thread's ring. The ring is input like any other: each value is copied out
 * once and then checked, and what makes no sense is left out and marks the ring as damaged.
 */
#pragma once

#include "wire/shared_memory.h"

struct guest_ring {
	struct shared_ring *shared;
	uint32_t slot;
	/** As it was when the ring was found. */
	struct shared_owner owner;
	bool is_damaged;

	/* What guest_ring_look() saw last. */
	bool has_ended;
	uint32_t head;
	uint32_t pause;

	uint32_t tail, notes_tail;
	/** Of its next batch. */
	uint32_t sequence;
	uint64_t ops_read, note_words_read;
	struct ring_timer timer;
};

struct guest_note {
	struct shared_note head;
	/** Its strings point into the arrays below. */
	struct wire_event event;
	char name[SHARED_MAX_TEXT_BYTES + 1], text[SHARED_MAX_TEXT_BYTES + 1];
};

/** For a ring that is ready. Fails if its owner makes no sense. @before is from before its claim.
 */
bool guest_ring_init(struct guest_ring *ring, struct shared_ring *shared, uint32_t slot,
		     struct clock_pair before);

/** Notes whether the thread has ended, and then how far it has written. */
void guest_ring_look(struct guest_ring *ring);

/** Copies the next note out, and leaves it in the ring. Returns false if there is none. */
bool guest_ring_peek_note(struct guest_ring *ring, struct guest_note *note);
void guest_ring_take_note(struct guest_ring *ring, const struct guest_note *note);

/**
 * Moves up to @capacity operations to @ops, with times of the trace's clock, and returns how many.
 * It stops at the head that was last seen, and at the time @until. Stack ids are below @stack_end.
 */
uint32_t guest_ring_take_ops(struct guest_ring *ring, uint32_t stack_end, uint64_t until,
			     struct wire_op *ops, uint32_t capacity);

/** Shows the writer the room that it has, and wakes it if it waits. */
void guest_ring_release_room(struct guest_ring *ring);

/** About how much of the ring counts as its process's resident memory. */
uint64_t guest_ring_resident_bytes(const struct guest_ring *ring);
