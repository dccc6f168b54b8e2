/* What libustack-calls.so asks of the provider. */
#pragma once

#include <signal.h>
#include <stdint.h>

#include "base/compiler.h"

typedef int (*mask_function)(int how, const sigset_t *set, sigset_t *old);

struct calls_services {
	/** Does as @change would, but only pretends to block SIGTRAP. */
	int (*mask_change)(mask_function change, int how, const sigset_t *set, sigset_t *old);
	/** The thread is about to jump out to the frame whose stack pointer is @sp. */
	void (*jump_note)(uintptr_t sp);
};

/** Starts watching. Returns NULL if no breakpoint is in use. */
USTACK_EXPORT const struct calls_services *ustack_calls_start(void);
