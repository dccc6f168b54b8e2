/*
 * Makes a stopped thread call functions, through the trampoline. Its signals wait meanwhile, and it
 * holds the loader's locks, so that it never has to wait for a thread which may be waiting for it.
 */
#pragma once

#include "analyzer/attach/safe_point.h"
#include "analyzer/attach/trampoline.h"

#define BORROWED_ARGUMENTS 4

struct borrowed_thread {
	const struct remote_process *process;
	const struct held_thread *held;
	/** Where the trampoline, its frame and the top of the stack are in the process. */
	uint64_t code, frame, stack;
	uint64_t signal_mask;
	int halt_signal;
	void *extended_state;
	size_t extended_bytes;
	/** False before it has begun, and once it has ended or is left to finish by itself. */
	bool is_halted;
};

/** The bytes after the end of a module's code that are to hold the trampoline, or an empty range.
 */
struct remote_range borrowed_thread_find_room(const struct remote_process *process);

/** For a thread at a safe point. End it either way, and then release @held. */
bool borrowed_thread_begin(struct borrowed_thread *thread, const struct safe_points *points,
			   const struct held_thread *held, GError **error);
void borrowed_thread_end(struct borrowed_thread *thread);

/** Copies @data onto its stack, and returns the address. */
uint64_t borrowed_thread_push(struct borrowed_thread *thread, const void *data, size_t bytes);

bool borrowed_thread_call(struct borrowed_thread *thread, uint64_t function,
			  const uint64_t arguments[BORROWED_ARGUMENTS], uint64_t *result,
			  GError **error);

/** The errno that the last call has left. */
int borrowed_thread_errno(const struct borrowed_thread *thread);
