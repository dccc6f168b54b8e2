/* The processor's cycle counter, where reading it is much cheaper than reading the clock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "compiler.h"

#ifdef __x86_64__
#include <cpuid.h>

ALWAYS_INLINE uint64_t cycles_now(void)
{
	return __builtin_ia32_rdtsc();
}

/** Whether it runs at a steady rate. */
static inline bool cycles_are_usable(void)
{
	unsigned eax, ebx, ecx, edx;

	return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) && (edx & 1U << 8);
}
#else
ALWAYS_INLINE uint64_t cycles_now(void)
{
	return 0;
}

static inline bool cycles_are_usable(void)
{
	return false;
}
#endif
