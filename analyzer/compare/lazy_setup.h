/* Takes set-up that is made lazily by hand, as suite.h describes it, out of tests' charges. */
#pragma once

#include "analyzer/compare/budgets.h"
#include "analyzer/report/test_table.h"

struct lazy_setup {
	/** Of struct report_run. The arrays below go by the same index. */
	const GArray *runs;
	/** Arrays of struct charge, one for each part of the run. They are reduced. */
	GPtrArray *charges;
	const struct budgets *functions;
	/** What each run is relieved of is added here. */
	struct costs *paid;
};

/** Finds the set-up, and adds a budget for each line of it to @once. */
void lazy_setup_find(const struct lazy_setup *setup, struct budgets *once);

/**
 * Takes out no more than @once allows. Returns the sum of its budgets that were not used. @tests
 * are those of the same baseline.
 */
struct costs lazy_setup_credit(const struct lazy_setup *setup, const struct budgets *once,
			       const struct budgets *tests);
