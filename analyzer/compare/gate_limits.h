/* The gate's plain limits. Where a trace has tests, they hold for each test. */
#pragma once

#include "analyzer/compare/gate_rules.h"
#include "analyzer/compare/outcomes.h"

/** Adds to @outcomes how @report stands against each limit that @gate has. */
void gate_judge_limits(const struct gate *gate, const struct report *report,
		       struct outcomes *outcomes);

/** Likewise for the baseline's total of @cost, which is COST_PEAK or COST_UNFREED. */
void gate_judge_total(const struct gate *gate, const struct report *report, enum cost cost,
		      struct outcomes *outcomes);
