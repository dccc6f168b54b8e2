/* Asks for memory ahead of its use. */
#pragma once

#include <stdint.h>

/** Fetches the cache line of @start and the next, which need not be mapped. */
static inline void prefetch_two_lines(const void *start)
{
	__builtin_prefetch(start);
	__builtin_prefetch((const void *)((uintptr_t)start + 64));
	/* Otherwise GCC takes a function that only prefetches for pure, and drops its calls. */
	__asm__ volatile("");
}
