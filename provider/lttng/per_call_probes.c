/* Has LTTng generate the code that writes this provider's events. */
#define LTTNG_UST_TRACEPOINT_HIDDEN_DEFINITION
#define LTTNG_UST_TRACEPOINT_PROVIDER_HIDDEN_DEFINITION
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#include "lttng/per_call_events.h"

#include "lttng/events.h"

/*
 * Before 2.13.6 the constructors that LTTng generates have no priority, so only the order of
 * linking puts them ahead of ours, and link-time optimization changes that. This one follows them.
 */
static bool has_constructed;

__attribute__((constructor)) static void constructors_note(void)
{
	has_constructed = true;
}

bool events_are_registered(void)
{
	return has_constructed;
}
