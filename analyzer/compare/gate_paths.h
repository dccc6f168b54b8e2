/* The gate's comparison of call paths, and the errors that it gives. */
#pragma once

#include "analyzer/compare/gate_rules.h"
#include "analyzer/compare/outcomes.h"

/**
 * Adds to @outcomes how each of @paths stands against the baseline, which @gate must have. Returns
 * whether one of its errors is for unfreed memory.
 */
bool gate_judge_paths(const struct gate *gate, const struct report *report,
		      const struct call_paths *paths, struct outcomes *outcomes);
