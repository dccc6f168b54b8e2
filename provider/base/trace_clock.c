#include "base/trace_clock.h"

#include <lttng/ust-clock.h>
#include <stdlib.h>
#include <time.h>

#include "base/compiler.h"

static lttng_ust_clock_read64_function plugin_read;

int trace_clock_adopt_plugin(void)
{
	if (secure_getenv("LTTNG_UST_CLOCK_PLUGIN"))
		lttng_ust_trace_clock_get_read64_cb(&plugin_read);
	return plugin_read != NULL;
}

uint64_t trace_clock_now(void)
{
	struct timespec now;

	if (UNLIKELY(plugin_read))
		return plugin_read();
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}
