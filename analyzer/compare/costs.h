/* The figures that the gate judges, as a vector, under the names that a baseline gives them. */
#pragma once

#include "analyzer/base/spelling.h"
#include "analyzer/heap/figures.h"
#include "analyzer/report/sites.h"

enum cost {
	COST_ALLOCATIONS,
	COST_BYTES,
	COST_PEAK,
	COST_UNFREED,
	COST_UNFREED_BLOCKS,
	COST_COUNT,
};

/** In a baseline: a figure that is not checked. */
#define COST_UNSET UINT64_MAX

struct costs {
	uint64_t of[COST_COUNT];
};

/** What one site costs a test or a call path. */
struct charge {
	const struct site *site;
	/** The number of the function that it is blamed on, where functions are counted. */
	uint32_t function;
	struct costs costs;
};

const char *cost_name(enum cost cost);

static inline bool cost_is_bytes(enum cost cost)
{
	return cost != COST_ALLOCATIONS && cost != COST_UNFREED_BLOCKS;
}

static inline bool cost_is_leak(enum cost cost)
{
	return cost == COST_UNFREED || cost == COST_UNFREED_BLOCKS;
}

/** "3 allocations", "96 B". A size is in whole bytes where it would look like @other. */
struct spelling cost_spell(enum cost cost, uint64_t value, uint64_t other);

/** What the runtimes keep for themselves is not unfreed here. */
struct costs costs_of(const struct figures *figures);
void costs_add(struct costs *sum, const struct costs *part);
