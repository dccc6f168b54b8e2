/* What is kept for each thread that calls a watched function. */
#pragma once

#include "record/thread.h"
#include "watch/kernel_samples.h"

#define CALLER_MAX_OPEN_CALLS 1024
#define CALLER_MAX_LOST_CALLS 16

/** A call whose return is awaited. */
struct open_call {
	uintptr_t function;
	/** Where its return address is on the stack, and what it is. */
	uintptr_t return_slot, return_address;
	uint64_t begin_ns;
	/** Those that record its return. */
	uint32_t watches;
	/** Its function can jump back to its entry. */
	bool can_loop;
	bool may_have_ended;
};

/** Calls that can loop, and whose end is not awaited. */
struct lost_calls {
	uint32_t count;
	bool has_overflowed;
	struct open_call calls[CALLER_MAX_LOST_CALLS];
};

struct caller {
	struct caller *next;
	/** When another thread gets this state, it gets the caller too. */
	const struct thread_state *owner;
	int32_t tid;
	/** The thread's own breakpoint, or -1, and its address, or 0 while it is off. */
	int return_fd;
	uintptr_t watched_return;
	uint32_t open_count;
	struct lost_calls lost;
	struct kernel_samples samples;
	/** A trap may interrupt a walk of the thread's usual walker. */
	struct walker walker;
	uint64_t frames[WIRE_MAX_DEPTH];
	/** Outermost first. */
	struct open_call open_calls[CALLER_MAX_OPEN_CALLS];
};

static inline struct open_call *caller_innermost(struct caller *caller)
{
	return caller->open_count ? &caller->open_calls[caller->open_count - 1] : NULL;
}

static inline bool calls_share_frame(const struct open_call *a, const struct open_call *b)
{
	return a->function == b->function && a->return_slot == b->return_slot &&
	       a->return_address == b->return_address;
}

/** Whose call the allocator is serving. */
enum forwarding {
	FORWARDING_NONE,
	FORWARDING_PROGRAM,
	FORWARDING_TRACER,
};

/** What own_work_begin() has changed. */
struct own_work {
	struct tracer_entry entry;
	bool was_paused;
};

/** Pauses, and enters the tracer, calling nothing that could trap before it has. */
struct own_work own_work_begin(void);
void own_work_end(struct own_work work);

/** As own work: returns the calling thread's, or NULL if there is no memory. */
struct caller *caller_current(void);

/** False in a child that shares or has copied its parent's memory unbeknown to us. */
bool caller_is_this_thread(const struct caller *caller);

/** In a forked child: lets go of the parent's events. The calling thread keeps its open calls. */
void callers_close_in_child(void);
void caller_reopen_in_child(struct caller *caller);

/** Makes @event's stack @function and then the walker's result. */
void caller_take_stack(struct caller *caller, uintptr_t function, struct call_event *event);

/** The clock of the kernel's samples. */
uint64_t call_clock_now(void);

/** The return of @call is not awaited any more, though it may be going on. */
void caller_lose_call(struct caller *caller, const struct open_call *call);
