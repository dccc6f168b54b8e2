#include "guest/shared_ring.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include "base/assertion.h"
#include "base/self.h"
#include "base/system.h"
#include "base/trace_clock.h"
#include "guest/slot_mapping.h"
#include "wire/gaps.h"

#define WAIT_SLICE_NS (100 * NS_PER_MS)
/* A collector that makes no progress for this long is stopped, or stuck behind the disk. */
#define MAX_STALL_NS (2500 * NS_PER_MS)
/* One that gets on and yet leaves this ring alone has been misled about it. */
#define MAX_WAIT_NS (60000 * NS_PER_MS)
#define SLOT_POLL_NS (5 * NS_PER_MS)
#define SLOT_POLLS 40

static struct shared_header *header;
static uint32_t slot_count;

void shared_rings_use(struct shared_header *mapped, uint32_t slots)
{
	/* A thread may still be looking at an earlier recording's, so this takes its place. */
	if (!header ||
	    !system_call_address(SYSTEM_CALL(SYS_mremap, mapped, sizeof(*mapped), sizeof(*mapped),
					     MREMAP_MAYMOVE | MREMAP_FIXED, header)))
		header = mapped;
	slot_count = slots;
}

bool shared_rings_are_read(void)
{
	return header && !LOAD_RELAXED(header->is_closed) &&
	       !shared_life_has_ended(&header->collector_life);
}

void shared_ring_note_gap(const struct ring_writer *writer, enum wire_gap gap)
{
	if (header)
		__atomic_fetch_or(writer && writer->ring ? &shared_ring_of(writer)->gaps
							 : &header->gaps,
				  1U << gap, __ATOMIC_RELAXED);
}

static void doorbell_ring(void)
{
	if (__atomic_exchange_n(&header->doorbell, DOORBELL_RUNG, __ATOMIC_SEQ_CST) ==
	    DOORBELL_AWAITED)
		futex_wake(&header->doorbell, 1);
}

/* Takes the lowest, which is the quickest to map. Returns slot_count if all are claimed. */
static uint32_t slot_claim(void)
{
	for (uint32_t word = 0; word < slot_count / 64; word++) {
		for (uint64_t bits = LOAD_RELAXED(header->claimed[word]); ~bits;) {
			uint64_t bit = ~bits & (bits + 1);

			bits = __atomic_fetch_or(&header->claimed[word], bit, __ATOMIC_ACQUIRE);
			if (!(bits & bit))
				return word * 64 + __builtin_ctzll(bit);
		}
	}
	return slot_count;
}

static struct shared_ring *slot_obtain(size_t bytes)
{
	uint32_t slot;

	/* Some may be those of threads that have ended, which the collector is about to free. */
	for (int polls = 0; (slot = slot_claim()) == slot_count; polls++) {
		if (polls == SLOT_POLLS || !LOAD_RELAXED(header->is_blocking))
			return NULL;
		doorbell_ring();
		self_sleep(SLOT_POLL_NS);
	}

	struct shared_ring *ring = slot_map(header, shared_slot_offset(slot), bytes);

	if (!ring)
		__atomic_fetch_and(&header->claimed[slot / 64], ~(1ULL << slot % 64),
				   __ATOMIC_RELEASE);
	return ring;
}

bool shared_ring_claim(struct ring_writer *writer, struct shared_owner owner)
{
	struct shared_ring *ring = slot_obtain(shared_ring_bytes(owner.capacity));

	ASSERT(!writer->ring && !owner.check);
	if (!ring) {
		shared_ring_note_gap(NULL, WIRE_GAP_NO_RING);
		return false;
	}
	/* The collector has cleared the rest. It may be looking at `check` now. */
	shared_life_begin(&ring->life);
	owner.since = trace_clock_now();
	memcpy(&ring->owner, &owner, offsetof(struct shared_owner, check));
	STORE_RELEASE(ring->owner.check, shared_owner_check(&owner));
	*writer = (struct ring_writer){
		.ring = &ring->ring,
		.ops = shared_ring_ops(ring, owner.capacity),
		.mask = owner.capacity - 1,
	};
	self.guest = (__typeof__(self.guest)){0};
	return true;
}

void shared_ring_unmap(struct ring_writer *writer)
{
	if (writer->ring)
		slot_unmap(writer->ring, shared_ring_bytes(writer->mask + 1));
	*writer = (struct ring_writer){0};
}

void shared_ring_give_up(struct ring_writer *writer)
{
	/* A mutex that is still on the thread's robust list must stay where it is. */
	if (writer->ring && pthread_mutex_unlock(&shared_ring_of(writer)->life))
		*writer = (struct ring_writer){0};
	shared_ring_unmap(writer);
}

void shared_ring_trim(const struct ring_writer *writer)
{
	size_t page_bytes = getauxval(AT_PAGESZ);
	size_t bytes = shared_ring_bytes(writer->mask + 1);

	if (writer->ring && bytes > page_bytes)
		SYSTEM_CALL(SYS_madvise, (char *)writer->ring + page_bytes, bytes - page_bytes,
			    MADV_REMOVE);
}

/* The three things that a writer waits for. */
typedef bool (*ring_condition)(const struct ring_writer *writer, uint32_t wanted);

static bool ops_have_room(const struct ring_writer *writer, uint32_t count)
{
	return writer->head - LOAD_ACQUIRE(writer->ring->tail) <= writer->mask + 1 - count;
}

static bool notes_have_room(const struct ring_writer *writer, uint32_t words)
{
	return self.guest.notes_head - LOAD_ACQUIRE(shared_ring_of(writer)->notes_tail) <=
	       writer->mask + 1 - words;
}

static bool pause_is(const struct ring_writer *writer, uint32_t pause)
{
	return LOAD_ACQUIRE(shared_ring_of(writer)->pause) == pause;
}

/* Time in which this process was stopped, as by Ctrl-Z, does not count against the collector. */
static bool collector_await(const struct ring_writer *writer, ring_condition holds, uint32_t wanted)
{
	uint32_t *is_waiting = &shared_ring_of(writer)->is_waiting;
	uint32_t progress = LOAD_RELAXED(header->progress);
	int64_t stall_ns = 0, wait_ns = 0;

	while (shared_rings_are_read() && self_is_current() && stall_ns < MAX_STALL_NS &&
	       wait_ns < MAX_WAIT_NS) {
		int64_t begin_ns = coarse_now_ns();

		/* Either the collector sees this, or this thread sees what it has done. */
		__atomic_exchange_n(is_waiting, 1, __ATOMIC_SEQ_CST);
		if (holds(writer, wanted))
			return true;
		doorbell_ring();
		futex_wait(is_waiting, 1, WAIT_SLICE_NS);
		if (holds(writer, wanted))
			return true;

		int64_t slept_ns = coarse_now_ns() - begin_ns;
		uint32_t last_progress = progress;

		slept_ns = slept_ns < WAIT_SLICE_NS ? slept_ns : WAIT_SLICE_NS;
		progress = LOAD_RELAXED(header->progress);
		stall_ns = progress == last_progress ? stall_ns + slept_ns : 0;
		wait_ns += slept_ns;
	}
	return false;
}

static bool room_await(const struct ring_writer *writer, ring_condition has_room, uint32_t wanted)
{
	if (has_room(writer, wanted))
		return true;
	self.guest.is_dropping = self.guest.is_dropping || !LOAD_RELAXED(header->is_blocking) ||
				 !collector_await(writer, has_room, wanted);
	return !self.guest.is_dropping;
}

/* The writer comes back after each quarter of its ring, so the collector is woken in good time. */
bool shared_ring_make_room(struct ring_writer *writer)
{
	uint32_t quarter = (writer->mask + 1) / 4;

	if (!room_await(writer, ops_have_room, quarter)) {
		/* A wait that the recording's end has cut short is for an operation after that end.
		 */
		if (shared_rings_are_read())
			__atomic_fetch_add(&shared_ring_of(writer)->dropped_ops, 1,
					   __ATOMIC_RELAXED);
		return false;
	}
	if (writer->head - LOAD_RELAXED(writer->ring->tail) >= quarter)
		doorbell_ring();
	else
		self.guest.is_dropping = false;
	writer->limit = writer->head + quarter;
	return true;
}

/* Returns the position, in bytes, after what it has copied. */
static size_t notes_copy(const struct ring_writer *writer, size_t at, const void *data,
			 size_t bytes)
{
	char *notes = (char *)shared_ring_notes(shared_ring_of(writer));
	size_t size = (writer->mask + 1) * sizeof(uint64_t);
	size_t offset = at & (size - 1);
	size_t before_end = size - offset < bytes ? size - offset : bytes;

	if (before_end)
		memcpy(notes + offset, data, before_end);
	if (bytes > before_end)
		memcpy(notes, (const char *)data + before_end, bytes - before_end);
	return at + bytes;
}

/* The outermost writer shows the collector its own note, and those of handlers in the meantime. */
static void notes_close(const struct ring_writer *writer)
{
	uint32_t head;

	SIGNAL_FENCE();
	if (self.guest.open_notes > 1) {
		self.guest.open_notes--;
		return;
	}
	do {
		STORE_RELAXED(self.guest.open_notes, 1);
		SIGNAL_FENCE();
		head = LOAD_RELAXED(self.guest.notes_head);
		STORE_RELEASE(shared_ring_of(writer)->notes_head, head);
		SIGNAL_FENCE();
		STORE_RELAXED(self.guest.open_notes, 0);
		SIGNAL_FENCE();
	} while (head != LOAD_RELAXED(self.guest.notes_head));
}

static bool notes_reserve(const struct ring_writer *writer, uint32_t words, uint32_t *start)
{
	do {
		*start = LOAD_RELAXED(self.guest.notes_head);
		/* Inside another note, the collector cannot see what it would have to read. */
		if (self.guest.open_notes > 1 ? !notes_have_room(writer, words)
					      : !room_await(writer, notes_have_room, words))
			return false;
	} while (!__atomic_compare_exchange_n(&self.guest.notes_head, start, *start + words, false,
					      __ATOMIC_RELAXED, __ATOMIC_RELAXED));
	return true;
}

bool shared_ring_put_note(struct ring_writer *writer, const struct wire_event *event,
			  uint32_t definition)
{
	const char *name = event->name ?: "", *text = event->text ?: "";
	bool is_stack = event->type == WIRE_EVENT_STACK;
	/* After a module, a process is the largest. Most notes are stacks, which need no time. */
	size_t body_bytes = is_stack                           ? sizeof(event->stack)
			    : event->type == WIRE_EVENT_MODULE ? sizeof(event->module)
							       : sizeof(event->process);
	struct shared_note note = {
		.at = is_stack ? 0 : trace_clock_now(),
		.definition = definition,
		.position = writer->head,
		.event_bytes = offsetof(struct wire_event, process) - SHARED_NOTE_EVENT_OFFSET +
			       body_bytes,
		.name_bytes = strnlen(name, SHARED_MAX_TEXT_BYTES),
		.text_bytes = strnlen(text, SHARED_MAX_TEXT_BYTES),
	};
	uint32_t quarter = (writer->mask + 1) / 4;
	uint32_t start;

	note.words = shared_note_words(&note);
	self.guest.open_notes++;
	SIGNAL_FENCE();

	bool has_room = notes_reserve(writer, note.words, &start);

	if (has_room) {
		size_t at = notes_copy(writer, start * sizeof(uint64_t), &note, sizeof(note));

		at = notes_copy(writer, at, &event->type, note.event_bytes);
		at = notes_copy(writer, at, name, note.name_bytes);
		notes_copy(writer, at, text, note.text_bytes);

		uint64_t *words = shared_ring_notes(shared_ring_of(writer));

		words[start & writer->mask] =
			shared_note_check(words, writer->mask, start, note.words);
	}
	notes_close(writer);
	if (has_room && (start ^ (start + note.words)) >= quarter)
		doorbell_ring();
	return has_room;
}

void shared_ring_pause(struct ring_writer *writer, enum shared_pause why)
{
	if (self.guest.is_dropping)
		return;
	STORE_RELEASE(shared_ring_of(writer)->pause, why);
	collector_await(writer, pause_is, PAUSE_NONE);
}
