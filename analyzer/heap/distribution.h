/* The median of any number of values, in fixed memory: exact below 256, and within 1% above. */
#pragma once

#include <stdint.h>

#define DISTRIBUTION_BITS 7

/** All zeroes is empty. */
struct distribution {
	uint64_t count;
	uint64_t max;
	struct {
		uint64_t count;
		/** The least value that fell here, so that the median is one that occurred. */
		uint64_t least;
	} buckets[(64 - DISTRIBUTION_BITS + 1) << DISTRIBUTION_BITS];
};

void distribution_add(struct distribution *distribution, uint64_t value);

/** 0 if it is empty. */
uint64_t distribution_median(const struct distribution *distribution);
