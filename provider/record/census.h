/* The process's part in a census. `ustack record` does the rest, from outside. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/self.h"
#include "compiler.h"

/** Whether the process runs under `ustack record --leaks`. */
extern bool census_is_wanted HIDDEN;

/** From the library's first constructor, and for each recording that is attached later. */
void census_start(void);

/** Before a fork: returns a time that parts the calling thread's operations, or 0 if none is
 * wanted. */
uint64_t census_fork_prepare(void);

/** In the child, before it announces itself. */
void census_fork_end_in_child(uint64_t time_ns);

/** Waits until the census that has set `self.is_awaited` clears it. */
void census_stand_still(void);

/** A thread that does little but realloc would seldom be caught outside it, so it waits here. */
ALWAYS_INLINE void census_leave_realloc(void)
{
	self.is_in_realloc = false;
	SIGNAL_FENCE();
	if (UNLIKELY(LOAD_RELAXED(self.is_awaited)))
		census_stand_still();
}

/** For a process that is about to exit: waits while its census is taken, if one is wanted. */
void census_await(void);
