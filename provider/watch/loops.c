#include "watch/loops.h"

#include "watch/plan.h"
#include "watch/returns.h"

static bool lost_call_take(struct lost_calls *lost, const struct open_call *hit)
{
	for (uint32_t i = 0; i < lost->count; i++) {
		if (calls_share_frame(&lost->calls[i], hit)) {
			lost->calls[i] = lost->calls[--lost->count];
			return true;
		}
	}
	return lost->has_overflowed;
}

bool loops_take_pass(struct caller *caller, const struct open_call *hit, uint32_t watches)
{
	returns_prune(caller, hit->return_slot);
	returns_aim(caller);

	const struct open_call *last = caller_innermost(caller);
	bool is_in_last = last && calls_share_frame(last, hit);

	if (is_in_last && !last->may_have_ended && caller->watched_return == hit->return_address) {
		plan_tally(TOPIC_TIMED_PASSES, hit->watches);
		return true;
	}
	if (is_in_last || lost_call_take(&caller->lost, hit))
		plan_tally(TOPIC_DOUBTFUL_CALLS, watches);
	return false;
}
