/* Leaked memory in a baseline and in a verdict. */
#pragma once

#include <stdio.h>

#include "analyzer/compare/gate_rules.h"
#include "analyzer/compare/outcomes.h"

static inline bool gate_judges_leaks(const struct gate *gate)
{
	return gate->max_leaked_bytes != GATE_NO_LIMIT ||
	       (gate->baseline && gate->baseline->leaked_bytes != COST_UNSET);
}

/** For a report whose census covers all that it judges. Fails once for each line to blame. */
void gate_judge_leaks(const struct gate *gate, const struct report *report,
		      struct outcomes *outcomes);

/** Writes the lines `leaked` and `leak`, if the report has such a census. */
void gate_write_leaks(FILE *out, const struct report *report);
