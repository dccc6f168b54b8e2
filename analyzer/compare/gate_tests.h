/* The gate's comparison of a suite's tests, and the errors that it gives. */
#pragma once

#include "analyzer/base/warning_list.h"
#include "analyzer/compare/gate_rules.h"
#include "analyzer/compare/outcomes.h"

/** Returns how many of @baseline's tests ran in @report. */
guint gate_count_tests(const struct baseline *baseline, const struct report *report);

/** Adds to @outcomes how each of @report's tests stands against the baseline, which has tests. */
void gate_judge_tests(const struct gate *gate, const struct report *report,
		      struct outcomes *outcomes);
