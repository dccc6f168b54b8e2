/* Which memory above a stack pointer may be read, so that wrong unwind data cannot fault. */
#pragma once

#include "loader/elf_image.h"

/** One thread's knowledge. Zeroed, it knows nothing. */
struct stack_bounds {
	/** The part of the thread's own stack seen so far, which stays mapped while it lives. */
	struct range own;
	/** A stack pointer below this is on a fiber's or a signal's stack. */
	uintptr_t foreign_below;
};

uintptr_t stack_bounds_learn(struct stack_bounds *bounds, uintptr_t sp);

/** Returns an address such that all from @sp up to it can be read. */
static inline uintptr_t stack_bounds_limit(struct stack_bounds *bounds, uintptr_t sp)
{
	return range_has(bounds->own, sp) ? bounds->own.end : stack_bounds_learn(bounds, sp);
}

/** Asks the kernel about the pages from @limit on. Returns a limit of @wanted or more, or 0. */
uintptr_t stack_limit_extend(uintptr_t limit, uintptr_t wanted);
