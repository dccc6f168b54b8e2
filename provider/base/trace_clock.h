/* The clock that LTTng stamps events with. */
#pragma once

#include <stdint.h>
#include <time.h>

#include "compiler.h"

/** clock_gettime(), unless another has been put in its place. */
extern __typeof__(clock_gettime) *trace_clock_source HIDDEN;

ALWAYS_INLINE uint64_t trace_clock_now(void)
{
	struct timespec now;

	trace_clock_source(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}
