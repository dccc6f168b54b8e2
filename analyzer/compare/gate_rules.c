#include "analyzer/compare/gate_rules.h"

#include <math.h>

static uint64_t saturate(long double value)
{
	return value >= 0x1p64L ? UINT64_MAX : (uint64_t)value;
}

uint64_t gate_scale(const struct gate *gate, const struct report *report, uint64_t value)
{
	const struct windows *windows = report ? report->profile->windows : NULL;

	if (!windows || !gate->baseline->windows || windows->count <= gate->baseline->windows)
		return value;
	return saturate(ceill((long double)value * windows->count / gate->baseline->windows));
}

uint64_t gate_allowance(const struct gate *gate, const struct report *report, enum measure measure,
			uint64_t value, bool is_cumulative)
{
	uint64_t slack =
		measure_is_bytes(measure) ? gate->tolerance_bytes : gate->tolerance_allocations;
	long double allowed = is_cumulative ? gate_scale(gate, report, value) : value;

	/* The small addend keeps 5% of 100 from coming out just below 5. */
	return saturate(allowed + floorl(allowed * gate->tolerance + 1e-6L) + slack);
}

uint64_t gate_cost_allowance(const struct gate *gate, const struct report *report, enum cost cost,
			     const struct costs *before, const struct costs *after)
{
	uint64_t bytes = saturate((long double)gate_scale(gate, report, before->of[COST_UNFREED]) +
				  gate->tolerance_bytes);

	if (cost == COST_UNFREED_BLOCKS)
		return gate->tolerance_bytes && after->of[COST_UNFREED] <= bytes
			       ? UINT64_MAX
			       : gate_scale(gate, report, before->of[cost]);
	/* With no count of blocks to show a new leak, the bytes have to. */
	if (cost == COST_UNFREED && before->of[COST_UNFREED_BLOCKS] == COST_UNSET &&
	    gate->baseline->version > 1)
		return bytes;
	return gate_allowance(gate, report,
			      cost_is_bytes(cost) ? MEASURE_BYTES : MEASURE_ALLOCATIONS,
			      before->of[cost], cost != COST_PEAK);
}

struct costs gate_totals(const struct gate *gate, const struct report *report)
{
	struct figures total = report_heap(report)->total;

	if (gate->baseline->version == 1)
		total.runtime_bytes = total.runtime_blocks = 0;
	return costs_of(&total);
}

bool gate_total_leaks(const struct gate *gate, const struct report *report)
{
	const struct costs *before = &gate->baseline->totals;
	struct costs after = gate_totals(gate, report);

	for (enum cost cost = 0; before->of[COST_UNFREED] != COST_UNSET && cost < COST_COUNT;
	     cost++)
		if (cost_is_leak(cost) &&
		    after.of[cost] > gate_cost_allowance(gate, report, cost, before, &after))
			return true;
	return false;
}
