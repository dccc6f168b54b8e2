/*
 * The writer's end of a ring in the shared memory. Once that is open, this needs no system call but
 * mremap, munmap and futex, which sandboxes allow. Each function is for the ring's own thread.
 */
#pragma once

#include "wire/gaps.h"
#include "wire/shared_memory.h"

/** @header is mapped, and its file has room for @slot_count slots. */
void shared_rings_use(struct shared_header *header, uint32_t slot_count);

/** False once the collector has finished or died. */
bool shared_rings_are_read(void);

/** Sets a bit of enum wire_gap in @writer's ring, or with none in the header. Safe anywhere. */
void shared_ring_note_gap(const struct ring_writer *writer, enum wire_gap gap);

static inline struct shared_ring *shared_ring_of(const struct ring_writer *writer)
{
	return (struct shared_ring *)writer->ring;
}

/** Gives @writer a ring, or leaves it without one and notes the gap. */
bool shared_ring_claim(struct ring_writer *writer, struct shared_owner owner);

/** From any thread. The slot stays claimed until the collector has seen its thread end. */
void shared_ring_unmap(struct ring_writer *writer);

/** As shared_ring_unmap(), for a thread that lives on after its recording. */
void shared_ring_give_up(struct ring_writer *writer);

/** From any thread, once the collector has finished: frees all of the ring but its first page. */
void shared_ring_trim(const struct ring_writer *writer);

/** For a writer at its limit: raises that, or counts an operation as dropped and returns false. */
bool shared_ring_make_room(struct ring_writer *writer);

/** Returns false if there was no room. A signal handler may interrupt this, and call it too. */
bool shared_ring_put_note(struct ring_writer *writer, const struct wire_event *event,
			  uint32_t definition);

/** Waits until the collector has read all that the process has written, and has acted on @why. */
void shared_ring_pause(struct ring_writer *writer, enum shared_pause why);
