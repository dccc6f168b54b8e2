/*
 * What the provider keeps in each thread's own storage. It is small, since it comes out of the
 * thread's stack, and initial-exec, since any other model may call malloc.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"

/** While any of these is set, the hooks only forward. */
enum guard {
	/** Inside a hook, or doing the provider's own work. */
	GUARD_BUSY = 1,
	/** A thread of LTTng's or of ours. */
	GUARD_TRACER = 2,
	/** Inside operator new, whose first call to the allocator is already accounted for. */
	GUARD_IN_NEW = 4,
};

struct self {
	/** A set of enum guard. */
	uint8_t guard;
	/** Under sampling: whether a free that the sampler's filter rules out needs no record. */
	bool frees_are_filtered;
	/** Whether an operation needs nothing more than its place in this thread's ring. */
	bool is_plainly_packed;
	/** Whether the realloc in progress has recorded its release. */
	bool has_released;
	/** How many locks and emissions the thread is inside. A fatal signal waits for 0. */
	uint8_t critical;
	uint8_t deferred_signal;
	/** Under sampling: the bytes that may still go unrecorded. Otherwise 0. */
	uint64_t unsampled_bytes;
	/** NULL until the thread first records. */
	struct thread *thread;
	/** The block that was last recorded, so that operator new does not record it again. */
	const void *last_block;
	/** The block that operator delete has already recorded, or NULL. */
	const void *deleting;
	/** The cached thread id, or 0. */
	int32_t tid;
	/** The kernel's mask of the handled signals that are blocked until `critical` is 0. */
	uint32_t postponed_signals;
};

extern __thread struct self self HIDDEN __attribute__((tls_model("initial-exec")));

int32_t self_tid(void);

/** Starts the provider's own work. Pass the result to self_leave(). */
ALWAYS_INLINE uint8_t self_enter(void)
{
	uint8_t guard = self.guard;

	self.guard = guard | GUARD_BUSY;
	SIGNAL_FENCE();
	return guard;
}

ALWAYS_INLINE void self_leave(uint8_t guard)
{
	SIGNAL_FENCE();
	self.guard = guard;
}

ALWAYS_INLINE void critical_enter(void)
{
	self.critical++;
	SIGNAL_FENCE();
}

/** Lets in the signals that came during the section. */
void critical_leave(void);
