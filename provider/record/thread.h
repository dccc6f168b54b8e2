/*
 * Each recording thread's state. It lives outside the thread, because a thread allocates and frees
 * until after its last destructor; once the kernel says that it is gone, another thread gets it.
 */
#pragma once

#include "base/lock.h"
#include "base/self.h"
#include "unwind/walker.h"
#include "wire/ring.h"

#define THREAD_NAME_BYTES 16

struct thread_state {
	struct ring_writer writer;
	/** States are never freed, so the list may be walked without a lock. */
	struct thread_state *next;
	/** 0 while no thread has this state. */
	int32_t tid;
	/** Tells apart the threads of this process, even those with one tid. From 1. */
	uint32_t serial;
	/** The recording_epoch of its ring. */
	uint32_t epoch;
	/** Under sampling: its last allocator call was a recorded allocation. */
	bool follows_sample;
	uint64_t random;
	/** Empty until it has been announced. */
	char name[THREAD_NAME_BYTES];
	struct walker walker;
};

#define FOR_EACH_THREAD(name) \
	for (struct thread_state * (name) = threads_first(); (name); (name) = (name)->next)

struct thread_state *threads_first(void);

/** Gives the calling thread a state, or renews one from an earlier recording. NULL if there is no
 * memory. */
struct thread_state *thread_create(void);

ALWAYS_INLINE struct thread_state *thread_current(void)
{
	return LIKELY(self.thread) && self_is_current() ? self.thread : thread_create();
}

/** Notes the name for later announcements. Returns the thread's serial, or 0 if it has no state. */
uint32_t thread_rename(int32_t tid, const char *name);

/** Under tables_lock: begins a new recording_epoch. */
void threads_restart(void);

/** In a forked child: only the calling thread is left. It has no ring until thread_reopen(). */
void threads_reset_in_child(void);
/** Gives the calling thread's state, if it has one, a new ring. */
void thread_reopen(void);
