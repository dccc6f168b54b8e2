/*
 * The memory that the collector shares with the guests of one recording. It is a sparse memfd: a
 * header, and then a slot for each thread's ring. Both ends come from one build, so unlike the
 * trace's events this may change.
 *
 *   | header | slot 0                          | slot 1 ...
 *            | shared_ring | notes | operations |
 *
 * A note is an event other than an operation. Any recorded process can write anywhere in here, so
 * the collector checks all that it reads.
 */
#pragma once

#include <linux/futex.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "wire/event.h"
#include "wire/ring.h"

#define GUEST_FILE_NAME "libustack-guest.so"
/** Holds a path below /proc that leads to the memory. */
#define SHARED_PATH_VARIABLE "USTACK_RINGS"
/** Holds the name of the sockets that hand the memory to a process which cannot open that path. */
#define SHARED_DOOR_VARIABLE "USTACK_DOOR"
/** Room for either value. */
#define SHARED_NAME_BYTES 64
/** The memfd's. Another layout takes another name. */
#define SHARED_FILE_NAME "ustack-rings-1"

/* Both are multiples of any page size. */
#define SHARED_HEADER_BYTES ((size_t)64 << 10)
#define SHARED_SLOT_BYTES ((size_t)2 << 20)
#define SHARED_MAX_SLOTS 32768

/* A ring's capacity in operations. It has as many words for notes. */
#define SHARED_LARGE_RING_OPS 32768
#define SHARED_SMALL_RING_OPS 2048

/** The longest name or text in a note. A longer one is cut. */
#define SHARED_MAX_TEXT_BYTES 4095

enum shared_doorbell {
	DOORBELL_QUIET,
	DOORBELL_RUNG,
	/** The collector sleeps on it, and needs a futex call to wake. */
	DOORBELL_AWAITED,
};

struct shared_header {
	uint64_t token;
	/** Held by the collector. See shared_life_has_ended(). */
	pthread_mutex_t collector_life;
	uint32_t is_closed;
	/** Whether a writer whose ring is full waits for room. */
	uint32_t is_blocking;
	/** `ustack record`'s, as the command that it starts sees it. */
	int32_t recorder_pid;
	/** A bit for each enum wire_gap, from those that have no ring to set it in. */
	uint32_t gaps;
	/** An enum shared_doorbell. */
	uint32_t doorbell __attribute__((aligned(64)));
	/** Rises for as long as the collector gets on. */
	uint32_t progress __attribute__((aligned(64)));
	/** A bit for each slot. A guest sets it, and the collector clears it. */
	uint64_t claimed[SHARED_MAX_SLOTS / 64] __attribute__((aligned(64)));
};

/** Whose a ring is. It never changes while the slot is claimed. */
struct shared_owner {
	/** As in the `process` event. */
	uint64_t instance;
	uint64_t pid_ns;
	/** When the ring was claimed, on the trace's clock. */
	uint64_t since;
	int32_t pid, tid;
	uint32_t capacity;
	/** 0 until the rest is there, and then shared_owner_check(). */
	uint32_t check;
};

static inline uint32_t shared_owner_check(const struct shared_owner *owner)
{
	uint64_t state = wire_checksum_add(owner->capacity, owner->instance);

	state = wire_checksum_add(state, owner->pid_ns);
	state = wire_checksum_add(state, owner->since);
	state = wire_checksum_add(state,
				  (uint64_t)(uint32_t)owner->pid << 32 | (uint32_t)owner->tid);
	return (uint32_t)state | 1;
}

/** A thread may wait until the collector has read all that its process has written. */
enum shared_pause {
	PAUSE_NONE,
	/** The process is about to exit, and this is the last chance to look at it. */
	PAUSE_BEFORE_EXIT,
};

struct shared_ring {
	struct ring ring;
	/** Held by the ring's thread. See shared_life_has_ended(). */
	pthread_mutex_t life;
	struct shared_owner owner;
	/** Positions in words. */
	uint32_t notes_head, notes_tail;
	/** The writer sleeps on this while it is 1. The collector clears it, and wakes it. */
	uint32_t is_waiting;
	/** An enum shared_pause. The collector sets it back. */
	uint32_t pause;
	/** A bit for each enum wire_gap. */
	uint32_t gaps;
	uint64_t dropped_ops;
};

/** Is followed by the event from its `type` on, and its two strings, and padded to a whole word. */
struct shared_note {
	/** Of all its other words. */
	uint64_t check;
	uint64_t at;
	/**
	 * 0, or its place among its process's definitions, from 1. Those are the notes that other
	 * threads may build on, and so are read in this order whichever rings they are in.
	 */
	uint32_t definition;
	/** The ring's head when it was written. */
	uint32_t position;
	uint16_t event_bytes, name_bytes, text_bytes, words;
};

#define SHARED_NOTE_EVENT_OFFSET offsetof(struct wire_event, type)
#define SHARED_MAX_NOTE_WORDS                                                                    \
	((sizeof(struct shared_note) + sizeof(struct wire_event) + 2UL * SHARED_MAX_TEXT_BYTES + \
	  7) /                                                                                   \
	 8)

static inline uint16_t shared_note_words(const struct shared_note *note)
{
	return (sizeof(*note) + note->event_bytes + note->name_bytes + note->text_bytes + 7) / 8;
}

/** For the note of @count words from @start on, where word N is @words[N & @mask]. */
static inline uint64_t shared_note_check(const uint64_t *words, uint32_t mask, uint32_t start,
					 uint32_t count)
{
	uint64_t state = count;

	for (uint32_t i = 1; i < count; i++)
		state = wire_checksum_add(state, words[(start + i) & mask]);
	return state;
}

static inline size_t shared_slot_offset(uint32_t slot)
{
	return SHARED_HEADER_BYTES + slot * SHARED_SLOT_BYTES;
}

static inline size_t shared_ring_bytes(uint32_t capacity)
{
	return sizeof(struct shared_ring) + capacity * (sizeof(uint64_t) + sizeof(struct wire_op));
}

static inline uint64_t *shared_ring_notes(struct shared_ring *ring)
{
	return (uint64_t *)(ring + 1);
}

static inline struct wire_op *shared_ring_ops(struct shared_ring *ring, uint32_t capacity)
{
	return (struct wire_op *)(shared_ring_notes(ring) + capacity);
}

/**
 * Makes @life a robust mutex that the calling thread holds for good. It takes no system call. False
 * where the kernel has no robust futexes, and then the end never shows.
 */
static inline bool shared_life_begin(pthread_mutex_t *life)
{
	pthread_mutexattr_t attributes;

	memset(life, 0, sizeof(*life));
	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	return !pthread_mutex_init(life, &attributes) && !pthread_mutex_trylock(life);
}

/** The kernel sets this bit when the holder ends in any way: by exit, by exec or by SIGKILL. */
static inline bool shared_life_has_ended(const pthread_mutex_t *life)
{
	return LOAD_ACQUIRE(life->__data.__lock) & FUTEX_OWNER_DIED;
}

/** One socket is out of reach in another network namespace, and the other in a chroot. */
enum shared_door {
	DOOR_ABSTRACT,
	DOOR_FILE,
	DOOR_COUNT,
};

/** Returns the length of @address. */
static inline socklen_t shared_door_address(enum shared_door door, const char *name,
					    struct sockaddr_un *address)
{
	static const char folder[] = "/dev/shm/";
	size_t start = door == DOOR_FILE ? sizeof(folder) - 1 : 1;
	size_t length = strnlen(name, SHARED_NAME_BYTES - 1);

	*address = (struct sockaddr_un){.sun_family = AF_UNIX};
	if (door == DOOR_FILE)
		memcpy(address->sun_path, folder, start);
	memcpy(address->sun_path + start, name, length);
	return offsetof(struct sockaddr_un, sun_path) + start + length;
}
