/* What libustack-calls.so asks of the provider. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include "compiler.h"

typedef int (*mask_function)(int how, const sigset_t *set, sigset_t *old);

/** A call that waits with a signal mask of its own. */
struct masked_wait {
	sigset_t mask;
	/** The program has SIGTRAP blocked, except during this wait. */
	bool was_blocked;
	/** One was pending, and the kernel has it now. */
	bool has_raised;
};

struct calls_services {
	/** Does as @change would, but only pretends to block SIGTRAP. */
	int (*mask_change)(mask_function change, int how, const sigset_t *set, sigset_t *old);
	/** Returns the mask to wait with in place of @mask, which may be NULL. */
	const sigset_t *(*wait_begin)(struct masked_wait *wait, const sigset_t *mask);
	/** Leaves errno alone. */
	void (*wait_end)(const struct masked_wait *wait);
	/** The thread is about to jump out to the frame whose stack pointer is @sp. */
	void (*jump_note)(uintptr_t sp);
};

/** Starts watching. Returns NULL if no breakpoint is in use. */
USTACK_EXPORT const struct calls_services *ustack_calls_start(void);
