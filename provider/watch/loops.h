/*
 * Tells calls from passes, for a function that jumps back to its entry. The two look the same at
 * the breakpoint, so each call's return is awaited, and until then a hit in its frame is a pass.
 * Where that is not sure the hit counts as a call, and the user is told. All of this is own work.
 */
#pragma once

#include "watch/caller.h"

/** Whether @hit, a hit of @watches, only continues the innermost open call. */
bool loops_take_pass(struct caller *caller, const struct open_call *hit, uint32_t watches);

/** The innermost open call may end unseen. Calls nothing, so it is safe outside own work. */
ALWAYS_INLINE void loops_doubt(void)
{
	struct caller *caller = self.watch.caller;
	uint32_t count = caller ? LOAD_RELAXED(caller->open_count) : 0;

	if (count)
		caller->open_calls[count - 1].may_have_ended = true;
}
