/* Emits each of its own tracepoints, with a block allocated between the first two. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "tracepoints.h"

#include <execinfo.h>
#include <stdlib.h>

static void *volatile kept;

__attribute__((noinline)) static void emit_stacked(void)
{
	void *addresses[8];
	uint64_t frames[8];
	int count = backtrace(addresses, 8);

	for (int i = 0; i < count; i++)
		frames[i] = (uintptr_t)addresses[i];
	lttng_ust_tracepoint(own, stacked, frames, count);
}

int main(void)
{
	lttng_ust_tracepoint(own, plain, "\033[2Jbefore", -1);
	kept = malloc(4242);
	lttng_ust_tracepoint(own, plain, "", 3);
	lttng_ust_tracepoint(own, empty);
	emit_stacked();
	return 0;
}
