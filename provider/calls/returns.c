#include "calls/returns.h"

#include <errno.h>

#include "base/system.h"
#include "calls/perf_descriptor.h"
#include "calls/slots.h"

static uint64_t unseen[CALLS_MAX_WATCHES];

static void call_abandon(const struct open_call *call)
{
	FOR_EACH_WATCH (watch, call->watches)
		__atomic_fetch_add(&unseen[watch], 1, __ATOMIC_RELAXED);
}

static struct open_call *innermost(struct caller *caller)
{
	return caller->open_count ? &caller->open_calls[caller->open_count - 1] : NULL;
}

void returns_aim(struct caller *caller)
{
	uintptr_t address = caller->open_count ? innermost(caller)->return_address : 0;
	struct perf_event_attr attributes = perf_breakpoint(address, RETURN_TAG, false);
	static bool has_complained;

	if (address == caller->watched_return || !caller_is_this_thread(caller))
		return;
	if (caller->return_fd >= 0 ? perf_descriptor_change(caller->return_fd, attributes)
				   : (caller->return_fd = perf_descriptor_open(attributes)) >= 0)
		caller->watched_return = address;
	else if (!__atomic_exchange_n(&has_complained, true, __ATOMIC_RELAXED))
		plan_complain(TOPIC_NO_BREAKPOINT, 0, errno);
}

/* The slot may be on the stack of a fiber that is gone. */
static bool call_is_open(const struct open_call *call, uintptr_t sp)
{
	return call->return_slot >= sp && address_is_readable(call->return_slot) &&
	       *(const uintptr_t *)call->return_slot == call->return_address;
}

void returns_prune(struct caller *caller, uintptr_t sp)
{
	for (; caller->open_count && !call_is_open(innermost(caller), sp); caller->open_count--)
		call_abandon(innermost(caller));
}

void returns_await(struct caller *caller, struct open_call call)
{
	returns_prune(caller, call.return_slot);

	const struct open_call *last = innermost(caller);

	/* Another function in the same slot has made a tail call. The same one was left unseen. */
	if (last && last->return_slot == call.return_slot && last->function == call.function) {
		call_abandon(last);
		caller->open_count--;
	}
	if (caller->open_count == CALLER_MAX_OPEN_CALLS) {
		call_abandon(&call);
		return;
	}
	caller->open_calls[caller->open_count++] = call;
	returns_aim(caller);
	innermost(caller)->begin_ns = call_clock_now();
}

bool returns_take(struct caller *caller, uintptr_t address, uintptr_t sp, struct open_call *call)
{
	uintptr_t slot = sp - sizeof(uintptr_t);

	for (; caller->open_count && innermost(caller)->return_slot < slot; caller->open_count--)
		call_abandon(innermost(caller));

	const struct open_call *last = innermost(caller);

	if (!last || last->return_slot != slot || last->return_address != address)
		return false;
	*call = *last;
	caller->open_count--;
	return true;
}

void returns_account(bool is_silent)
{
	for (uint32_t watch = 0; watch < plan.watch_count; watch++) {
		uint64_t count = __atomic_exchange_n(&unseen[watch], 0, __ATOMIC_RELAXED);

		if (!is_silent)
			plan_complain(TOPIC_MISSED_RETURNS, watch, count);
	}
}
