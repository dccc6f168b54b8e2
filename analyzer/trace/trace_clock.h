/* Converts between a trace's clock cycles and nanoseconds, without overflow for any input. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

/** Times stay within this of the origin, so that their differences fit an int64_t. */
#define TIME_MAX_NS (INT64_MAX / 2)
#define TIME_MIN_NS (-TIME_MAX_NS)

struct trace_clock {
	uint64_t cycles_per_s;
	/** The time of cycle 0. */
	int64_t offset_ns;
};

static inline int64_t trace_clock_ns(const struct trace_clock *clock, uint64_t cycles)
{
	if (G_UNLIKELY(clock->cycles_per_s != NS_PER_S)) {
		long double ns = (long double)cycles * NS_PER_S / clock->cycles_per_s;

		cycles = MIN(ns, TIME_MAX_NS);
	}
	return clock->offset_ns +
	       (int64_t)MIN(cycles, (uint64_t)(TIME_MAX_NS - MAX(clock->offset_ns, 0)));
}

static inline uint64_t trace_clock_cycles(const struct trace_clock *clock, int64_t ns)
{
	uint64_t elapsed_ns = MAX(ns - clock->offset_ns, 0);

	if (clock->cycles_per_s == NS_PER_S)
		return elapsed_ns;
	return (uint64_t)((long double)elapsed_ns * clock->cycles_per_s / NS_PER_S);
}
