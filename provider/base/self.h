/*
 * All that the tracer keeps in a thread's own storage, and the way into and out of the tracer.
 *
 * The struct is small, since it comes out of the thread's stack, and initial-exec, since any other
 * model may call malloc. What is large, or must outlive the thread, is in its `thread`.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "compiler.h"

/** While any of these is set, a call that reaches a hook is not the program's own. */
enum guard {
	/** Inside a hook, or doing the tracer's own work. */
	GUARD_BUSY = 1,
	/** A thread of LTTng's or of the provider's. */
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
	/** Whether it is inside a recorded realloc, where a census must not find it. */
	bool is_in_realloc;
	/** Set from outside by a census that found it there, and waits for it to come out. */
	bool is_awaited;
	/** How many locks and emit sections the thread is inside. */
	uint8_t critical;
	/** A fatal signal that waits until `critical` is 0. */
	uint8_t deferred_signal;
	/** Whether the fork in progress gets a record of its own, and whether it is daemon()'s. */
	bool follows_fork, is_in_daemon;
	/** The recording_epoch that the rest, and its `thread`, belong to. */
	uint32_t epoch;
	/** Under sampling: the bytes that may still go unrecorded. Otherwise 0. */
	uint64_t unsampled_bytes;
	/** NULL until the thread first records. */
	struct thread_state *thread;
	/** The block that was last recorded, so that operator new does not record it again. */
	const void *last_block;
	/** The block that operator delete has already recorded, or NULL. */
	const void *deleting;
	/** The cached thread id, or 0. */
	int32_t tid;
	/** The mask of the handled signals that are blocked until `critical` is 0. */
	uint32_t postponed_signals;
	/** The mask of the signals that are blocked only because of signals_block(). */
	uint64_t held_back_signals;
	/** How many calls of dlclose it is inside. */
	uint32_t unloads;
	/** How often it has been in self_sleep(). */
	uint32_t polls;

	/** Of provider/guest/. */
	struct {
		/** How far notes have taken room in its ring, and how many are being written. */
		uint32_t notes_head;
		uint8_t open_notes;
		/** It has waited for room in vain, and waits no more until there is some. */
		bool is_dropping;
	} guest;

	/** Of provider/lttng/. */
	struct {
		/** How often it had slept at a tick of the coarse clock. */
		int64_t tick_ns;
		long sleeps_at_tick;
		/** The lock of a CPU's buffer that it holds, or NULL. */
		struct cpu_buffer_lock *cpu_buffer_lock;
		/** The spare stack that it is switching to. */
		const struct spare_stack *spare_stack;
		/** For one of LTTng's listeners: those of its latest attempt to register. */
		int sockets[2];
		uint8_t socket_count;
		bool lacks_memory;
		/** The next SIGABRT that it handles is abort()'s. */
		bool is_aborting;
	} lttng;

	/** Of provider/watch/. */
	struct {
		/** NULL until the thread needs one. */
		struct caller *caller;
		/** Whatever the thread calls now is the tracer's own doing. */
		bool is_paused;
		/** An enum forwarding. */
		uint8_t forwarding;
		/** What the program believes of SIGTRAP, which is never really blocked. */
		bool trap_is_blocked, trap_is_pending;
	} watch;
};

extern __thread struct self self HIDDEN __attribute__((tls_model("initial-exec")));

/** How many recordings have been attached to the process. It changes under tables_lock. */
extern uint32_t recording_epoch HIDDEN;

/**
 * False if what the thread keeps is from an earlier recording. No other thread may touch that, so
 * each starts over by itself, in thread_current().
 */
ALWAYS_INLINE bool self_is_current(void)
{
	return LIKELY(self.epoch == LOAD_RELAXED(recording_epoch));
}

/** The calling thread's id, without a system call. In a vfork child it is the parent thread's. */
int32_t self_tid(void);

/** The process that owns this memory, or 0 before it has been noted. */
extern int32_t own_pid HIDDEN;

/** False in a vfork child, which shares our memory but is another process. */
bool process_is_self(void);

/** Sleeps between two looks at something. */
void self_sleep(int64_t duration_ns);

/**
 * The way in for a hook. Returns whether the call is the program's own, and then raises the guard.
 * errno is the allocator's to set, and the fast path calls nothing that changes it.
 */
ALWAYS_INLINE bool tracer_enter_hook(void)
{
	if (UNLIKELY(self.guard))
		return false;
	self.guard = GUARD_BUSY;
	SIGNAL_FENCE();
	return true;
}

ALWAYS_INLINE void tracer_leave_hook(void)
{
	SIGNAL_FENCE();
	self.guard = 0;
}

struct tracer_entry {
	int programs_errno;
	/** The guard as it was: 0 if the program itself has called. */
	uint8_t outer_guard;
};

/** The way in for all other work: raises the guard, and keeps errno until tracer_leave(). */
struct tracer_entry tracer_enter(void);
void tracer_leave(const struct tracer_entry *entry);

/** The rest of the block is the tracer's own work. */
#define TRACER_SCOPE(entry)                                                              \
	const struct tracer_entry entry __attribute__((cleanup(tracer_leave), unused)) = \
		tracer_enter()

ALWAYS_INLINE void critical_enter(void)
{
	self.critical++;
	SIGNAL_FENCE();
}

/** Lets in the signals that came during the section. */
void critical_leave(void);
