/*
 * Where records go. This is all that the two libraries differ in: provider/lttng/ implements it for
 * the provider, which fires LTTng's tracepoints itself, and provider/guest/ for the guest, which
 * leaves that to the collector. Unless it says otherwise, call each inside the tracer.
 */
#pragma once

#include "compiler.h"
#include "wire/event.h"
#include "wire/gaps.h"

struct numbered_stack;
struct thread_state;
struct walker;

struct outlet {
	/** Words that are non-zero while someone wants operations, in each form. */
	const int *wants_packed;
	const int *wants_per_call[WIRE_OP_COUNT];
	/** Whether emitting may call the allocator. */
	bool allocates;
	/**
	 * NULL, or what makes in @room the environment for a program that is about to be started.
	 * Returns the words that it takes, even with no @room, or 0 if @envp is to stay.
	 */
	size_t (*environment_extend)(char *const envp[], char **room, size_t room_words);
};

extern const struct outlet outlet HIDDEN;

ALWAYS_INLINE int per_call_is_enabled(enum wire_op_type type)
{
	return LOAD_RELAXED(*outlet.wants_per_call[type]);
}

ALWAYS_INLINE int packed_is_enabled(void)
{
	return LOAD_RELAXED(*outlet.wants_packed);
}

/** Whether anyone wants operations, or the process's description. */
bool outlet_is_wanted(void);

/* Operations. */

/** Returns whether the calling thread can record an operation now, and makes that so if it can. */
bool outlet_admit(bool is_release);

/**
 * Gets each operation that misses the fast path, and its stack or NULL. Returns whether it is left
 * to the caller to put it in the thread's ring.
 */
bool outlet_preview(struct thread_state *thread, const struct wire_op *op,
		    const struct walker *walker);

/** For a ring at its limit: raises that, or returns false if the operation is to be dropped. */
bool outlet_make_room(struct thread_state *thread);

/** Under tables_lock: a stack is about to get the id @id. Returns false if it cannot have one. */
bool outlet_define_stack(uint32_t id, const struct numbered_stack *node);

/** Safe anywhere, even in a signal handler that has interrupted the tracer. */
void outlet_note_gap(enum wire_gap gap);

/* Other events. */

/** Whether the calling thread can emit now. */
bool outlet_is_open(void);

/** Around calls of outlet_emit(). They nest. Returns false if nothing can be emitted any more. */
bool outlet_section_enter(struct thread_state *thread);
void outlet_section_leave(struct thread_state *thread);

/** Returns false if there was no room for it. @caller is for LTTng's `ip` context. */
bool outlet_emit(const struct wire_event *event, const void *caller);

/** A number, never 0, that changes whenever a reader may have come to lack the description. */
uint64_t outlet_audience(void);

/* Threads. The first three are called under tables_lock. */

/** Gives a state, new or used, a ring for the calling thread. False if there is no memory. */
bool outlet_thread_open(struct thread_state *thread);
/** Whether the thread has ended, and its state can go to another. */
bool outlet_thread_is_gone(const struct thread_state *thread);
/** In a forked child: lets go of the parent's ring. */
void outlet_thread_close(struct thread_state *thread);

/** From outside the tracer: the thread is about to end through syscall(SYS_exit). */
void outlet_thread_exit(int status);

/* The process. */

/** From the library's last constructor: ends the early phase. */
void outlet_start(void);

/** Around a fork, with signals blocked, and in one thread at a time. */
void outlet_fork_prepare(void);
void outlet_fork_end_in_parent(void);
/** In the child, once the tables are reset and their locks are free. */
void outlet_fork_end_in_child(void);
/** In a child whose fork was not followed, from outside the tracer or in the middle of it. */
void outlet_fork_abandon(void);

/** How the process is ending. `may_be_childs` is set for _exit(). From outside the tracer. */
void outlet_end(struct wire_process_end end, const char *path);

/** One of the tracer's own threads has called mmap, or munmap with negative @bytes. */
void outlet_note_own_mapping(int64_t bytes, int flags, bool has_failed);
