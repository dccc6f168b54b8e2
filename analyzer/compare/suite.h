/*
 * A run of a test suite as the gate sees it: what each test costs, and which function allocates it.
 *
 * Local statics and call_once are out of a test's figures already. Set-up that is made lazily by
 * hand has no mark, but it has a shape: a line whose blocks outlive just one test of a process. A
 * baseline lists such lines apart, and a later run may pay for each in whichever test comes first.
 */
#pragma once

#include "analyzer/compare/budgets.h"
#include "analyzer/report/report.h"

struct suite {
	/** A test that has several runs has the highest figures of any. */
	struct budgets budgets[BUDGET_KIND_COUNT];
	/**
	 * For each test, an array of struct charge: its costliest run, less what it paid once. A
	 * charge's function is a place in the list of BUDGET_FUNCTION.
	 */
	GPtrArray *charges;
	/** The sum of the known set-up that no test paid for. */
	struct costs unpaid;
};

typedef struct suite Suite;

/** @known is the baseline's budgets, by kind. If it is NULL, this run's own set-up is worked out.
 */
struct suite *suite_create(const struct report *report, const struct budgets *known);
void suite_destroy(struct suite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suite, suite_destroy)
