#include "analyzer/compare/gate_rules.h"

#include <math.h>

uint64_t gate_allowance(const struct gate *gate, const struct report *report, enum measure measure,
			uint64_t value, bool is_cumulative)
{
	const struct windows *windows = report->profile->windows;
	uint64_t slack =
		measure_is_bytes(measure) ? gate->tolerance_bytes : gate->tolerance_allocations;
	long double allowed = value;

	if (is_cumulative && windows && gate->baseline->windows &&
	    windows->count > gate->baseline->windows)
		allowed = ceill(allowed * windows->count / gate->baseline->windows);
	/* The small addend keeps 5% of 100 from coming out just below 5. */
	allowed += floorl(allowed * gate->tolerance + 1e-6L) + slack;
	return allowed >= 0x1p64L ? UINT64_MAX : (uint64_t)allowed;
}
