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

/** Takes the line over from another processor. On x86 the built-in would only share it. */
static inline void prefetch_to_write(const void *address)
{
#ifdef __x86_64__
	__asm__ volatile("prefetchw (%0)" : : "r"(address));
#else
	__builtin_prefetch(address, 1);
#endif
}
