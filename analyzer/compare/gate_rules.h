/* What a gate holds a report to, and how far a figure may exceed its baseline. */
#pragma once

#include "analyzer/compare/baseline.h"
#include "analyzer/report/measure.h"

#define GATE_NO_LIMIT UINT64_MAX

struct gate {
	/** NULL if there is none. */
	const struct baseline *baseline;
	/** A figure may exceed the baseline's by this share of it, plus the absolute tolerance. */
	double tolerance;
	uint64_t tolerance_allocations;
	uint64_t tolerance_bytes;

	uint64_t max_peak_bytes;
	uint64_t max_unfreed_bytes;
	uint64_t max_leaked_bytes;
	uint64_t max_allocations;
	/** NULL-terminated, or NULL. */
	const char *const *forbidden;
};

/** Returns a total of the baseline's for @report's number of windows. @report may be NULL. */
uint64_t gate_scale(const struct gate *gate, const struct report *report, uint64_t value);

/**
 * The most that @measure may be where the baseline has @value. A figure that adds up over the
 * run (@is_cumulative) may grow with the number of windows.
 */
uint64_t gate_allowance(const struct gate *gate, const struct report *report, enum measure measure,
			uint64_t value, bool is_cumulative);

/**
 * The most that @after may have of @cost, where the baseline has @before. A new leak is a new
 * block, so the number of unfreed blocks gets no tolerance in percent.
 */
uint64_t gate_cost_allowance(const struct gate *gate, const struct report *report, enum cost cost,
			     const struct costs *before, const struct costs *after);

/** The totals of @report that compare with the baseline's. Version 1 counts the runtimes' blocks.
 */
struct costs gate_totals(const struct gate *gate, const struct report *report);

/** Whether the whole of @report leaves more unfreed than the baseline's totals allow. */
bool gate_total_leaks(const struct gate *gate, const struct report *report);
