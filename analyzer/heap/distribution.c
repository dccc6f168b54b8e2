#include "analyzer/heap/distribution.h"

#include <glib.h>

void distribution_add(struct distribution *distribution, uint64_t value)
{
	int shift = MAX(0, 63 - __builtin_clzll(value | 1) - DISTRIBUTION_BITS);
	size_t index = ((size_t)shift << DISTRIBUTION_BITS) + (value >> shift);

	if (!distribution->buckets[index].count++ || value < distribution->buckets[index].least)
		distribution->buckets[index].least = value;
	distribution->count++;
	distribution->max = MAX(distribution->max, value);
}

uint64_t distribution_median(const struct distribution *distribution)
{
	uint64_t below = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(distribution->buckets); i++) {
		below += distribution->buckets[i].count;
		if (below && below * 2 >= distribution->count)
			return distribution->buckets[i].least;
	}
	return 0;
}
