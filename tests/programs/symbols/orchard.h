/* A program that is rebuilt in every form of debug data. Tests look for the `at:` marks. */
#pragma once

#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

extern void *volatile kept;

void *orchard_plant(size_t size);
int cellar_fill(int count);

static inline __attribute__((always_inline)) void *basket_take(size_t size)
{
	void *basket = malloc(size); /* at: basket_take */

	if (__builtin_expect(!basket, 0))
		abort();
	return basket;
}

#ifdef __cplusplus
}
#endif
