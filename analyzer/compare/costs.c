#include "analyzer/compare/costs.h"

#include "analyzer/report/measure.h"

const char *cost_name(enum cost cost)
{
	static const char *const names[COST_COUNT] = {"allocations", "bytes", "peak", "unfreed",
						      "unfreed-blocks"};

	return names[cost];
}

struct spelling cost_spell(enum cost cost, uint64_t value, uint64_t other)
{
	if (cost_is_bytes(cost))
		return measure_spell_against(MEASURE_BYTES, value, other);
	return spell_count_of(value, cost == COST_ALLOCATIONS ? "allocation" : "block");
}

struct costs costs_of(const struct figures *figures)
{
	return (struct costs){{
		[COST_ALLOCATIONS] = figures->allocations,
		[COST_BYTES] = figures->allocated_bytes,
		[COST_PEAK] = figures->peak_bytes,
		[COST_UNFREED] = figures->unfreed_bytes - figures->runtime_bytes,
		[COST_UNFREED_BLOCKS] = figures->unfreed_blocks - figures->runtime_blocks,
	}};
}

void costs_add(struct costs *sum, const struct costs *part)
{
	for (enum cost cost = 0; cost < COST_COUNT; cost++)
		sum->of[cost] += part->of[cost];
}
