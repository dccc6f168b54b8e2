/* Built as C and as C++. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "stacked_events.h"

static __attribute__((noipa)) int take(int amount)
{
	ustack_tracepoint(stacked, taken, amount);
	ustack_tracepoint(stacked, bare);
	return amount;
}

int main(void)
{
	return take(42) - 42;
}
