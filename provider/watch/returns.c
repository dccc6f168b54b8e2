#include "watch/returns.h"

#include "base/system.h"
#include "watch/perf_descriptor.h"
#include "watch/slots.h"

/* The slot may be on the stack of a fiber that is gone. */
static bool call_is_intact(const struct open_call *call)
{
	return address_is_readable(call->return_slot) &&
	       *(const uintptr_t *)call->return_slot == call->return_address;
}

static void call_abandon(struct caller *caller, const struct open_call *call)
{
	plan_tally(TOPIC_MISSED_RETURNS, call->watches);
	if (call->can_loop && call_is_intact(call))
		caller_lose_call(caller, call);
}

void returns_aim(struct caller *caller)
{
	uintptr_t address = caller->open_count ? caller_innermost(caller)->return_address : 0;
	struct perf_event_attr attributes = perf_breakpoint(address, RETURN_TAG, false);
	static bool has_complained;

	if (address == caller->watched_return || !caller_is_this_thread(caller))
		return;

	int result = caller->return_fd >= 0
			     ? perf_descriptor_change(caller->return_fd, attributes)
			     : (caller->return_fd = perf_descriptor_open(attributes));

	if (result >= 0)
		caller->watched_return = address;
	else if (!__atomic_exchange_n(&has_complained, true, __ATOMIC_RELAXED))
		plan_complain(TOPIC_NO_BREAKPOINT, 0, -result);
}

static bool call_is_open(const struct open_call *call, uintptr_t sp)
{
	return call->return_slot >= sp && call_is_intact(call);
}

void returns_prune(struct caller *caller, uintptr_t sp)
{
	for (; caller->open_count && !call_is_open(caller_innermost(caller), sp);
	     caller->open_count--)
		call_abandon(caller, caller_innermost(caller));
}

void returns_await(struct caller *caller, struct open_call call)
{
	returns_prune(caller, call.return_slot);

	const struct open_call *last = caller_innermost(caller);

	/* Another function in the same slot has made a tail call. The same one was left unseen. */
	if (last && last->return_slot == call.return_slot && last->function == call.function) {
		plan_tally(TOPIC_MISSED_RETURNS, last->watches);
		caller->open_count--;
	}
	if (caller->open_count == CALLER_MAX_OPEN_CALLS || !slots_leave_room()) {
		call_abandon(caller, &call);
		return;
	}
	caller->open_calls[caller->open_count++] = call;
	returns_aim(caller);
	caller_innermost(caller)->begin_ns = call_clock_now();
}

bool returns_take(struct caller *caller, uintptr_t address, uintptr_t sp, struct open_call *call)
{
	uintptr_t slot = sp - sizeof(uintptr_t);

	for (; caller->open_count && caller_innermost(caller)->return_slot < slot;
	     caller->open_count--)
		call_abandon(caller, caller_innermost(caller));

	const struct open_call *last = caller_innermost(caller);

	if (!last || last->return_slot != slot || last->return_address != address)
		return false;
	*call = *last;
	caller->open_count--;
	return true;
}
