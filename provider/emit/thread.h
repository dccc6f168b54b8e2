/*
 * Each recording thread's state. It lives outside the thread, because a thread allocates and frees
 * until after its last destructor; once the kernel says that it is gone, another thread gets it.
 */
#pragma once

#include "base/lock.h"
#include "base/self.h"
#include "emit/events.h"
#include "unwind/walker.h"
#include "wire/packed_encoder.h"

#define RING_OPS 1024
#define THREAD_NAME_BYTES 16

/** Operations that wait to be emitted. Counters only rise; operation N is ops[N % RING_OPS]. */
struct ring {
	/** Only the owner writes it. */
	uint32_t head;
	/** The head at which the owner must make room. */
	uint32_t limit;
	/** The rest is under @lock. @tail moves once LTTng has the operations. */
	struct lock lock;
	uint32_t tail;
	/** Operations before this one have times of the trace's clock. */
	uint32_t timed;
	uint32_t sequence;
	uint64_t last_time;
	/** One moment on both clocks, no later than any operation that is yet to be timed. */
	uint64_t sync_cycles, sync_time;
	struct wire_op ops[RING_OPS] __attribute__((aligned(64)));
};

struct thread {
	/** States are never freed, so the list may be walked without a lock. */
	struct thread *next;
	/** 0 while no thread has this state. */
	int32_t tid;
	/** How many times it is inside the gate, and what to restore on leaving. */
	uint32_t gate_depth;
	int saved_errno, saved_cancel_state;
	/** Operation events and batches. It carries over to the state's next thread. */
	uint64_t emitted[FORM_COUNT];
	/** Under sampling: its last allocator call was a recorded allocation. */
	bool follows_sample;
	uint64_t random;
	/** Empty until it has been announced. */
	char name[THREAD_NAME_BYTES];
	struct ring ring;
	struct walker walker;
	struct packed_encoder encoder;
};

#define FOR_EACH_THREAD(name) \
	for (struct thread * (name) = threads_first(); (name); (name) = (name)->next)

struct thread *threads_first(void);

/** Gives the calling thread a state. NULL if there is no memory. Leaves errno alone. */
struct thread *thread_create(void);

ALWAYS_INLINE struct thread *thread_current(void)
{
	return LIKELY(self.thread) ? self.thread : thread_create();
}

/** Notes the name for later announcements, if that thread has a state. */
void thread_rename(int32_t tid, const char *name);

/** In a forked child: only the calling thread is left, and it has recorded nothing. */
void threads_reset_in_child(void);
