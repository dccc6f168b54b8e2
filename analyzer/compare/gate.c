#include "analyzer/compare/gate.h"

#include "analyzer/compare/evidence.h"
#include "analyzer/compare/forbidden.h"
#include "analyzer/compare/gate_leaks.h"
#include "analyzer/compare/gate_limits.h"
#include "analyzer/compare/gate_paths.h"
#include "analyzer/compare/gate_tests.h"

/* A shorter run can show that a total is too high, but not that it is low enough. */
static void length_judge(const struct gate *gate, const struct report *report,
			 struct warning_list *gaps)
{
	const struct windows *windows = report->profile->windows;

	if (windows &&
	    (double)windows->count * (1 + gate->tolerance) < (double)gate->baseline->windows)
		warning_list_add(
			gaps, "fewer-windows",
			"the trace has %s and the baseline %s, so its totals could hide "
			"an increase\nrun as many, or make the baseline from a shorter run",
			COUNT_OF(windows->count, "window"), COUNT(gate->baseline->windows));
}

static void program_judge(const struct gate *gate, const struct report *report,
			  const struct call_paths *paths, struct outcomes *outcomes)
{
	if (!gate_judge_paths(gate, report, paths, outcomes))
		gate_judge_total(gate, report, COST_UNFREED, outcomes);
	gate_judge_total(gate, report, COST_PEAK, outcomes);
	if (report->tests.tests->len)
		g_string_assign(
			outcomes_remark(outcomes)->headline,
			"the baseline has no tests, so the whole program was checked: make a "
			"new one to check each test");
}

static void no_tests_explain(const struct baseline *baseline, const struct report *report,
			     struct warning_list *gaps)
{
	guint others = report->tests.tests->len;

	warning_list_add(
		gaps, "no-tests", "none of the baseline's %s ran\n%s",
		COUNT_OF(baseline->budgets[BUDGET_TEST].list->len, "test"),
		others ? "the trace has other tests: if they were renamed, make a new baseline"
		       : "the trace has no tests: see that some were selected, and that "
			 "the program marks them");
}

void gate_judge(const struct gate *gate, const struct report *report,
		const struct call_paths *paths, struct warning_list *gaps,
		struct outcomes *outcomes)
{
	const struct baseline *baseline = gate->baseline;
	guint tests = baseline ? baseline->budgets[BUDGET_TEST].list->len : 0;
	guint tests_run = tests ? gate_count_tests(baseline, report) : 0;
	const struct evidence_needs needs = {
		.paths = baseline != NULL,
		.unfreed = gate->max_unfreed_bytes != GATE_NO_LIMIT || tests ||
			   (baseline && baseline->totals.of[COST_UNFREED] != GATE_NO_LIMIT),
		.leaks = gate_judges_leaks(gate),
		.only_leaks = !baseline && !gate->forbidden &&
			      (gate->max_peak_bytes & gate->max_unfreed_bytes &
			       gate->max_allocations) == GATE_NO_LIMIT,
		.forbidden = gate->forbidden,
		.only_tests = report->tests.tests->len && (tests || !baseline) && !gate->forbidden,
		.is_subset = tests_run < tests,
	};

	evidence_examine(report, &needs, gaps);
	if (tests && !tests_run)
		no_tests_explain(baseline, report, gaps);
	if (gaps->items->len)
		return;
	if (tests)
		gate_judge_tests(gate, report, outcomes);
	else if (baseline)
		program_judge(gate, report, paths, outcomes);
	gate_judge_leaks(gate, report, outcomes);
	gate_judge_limits(gate, report, outcomes);
	for (const char *const *name = gate->forbidden; name && *name; name++)
		forbidden_judge(report, *name, outcomes);
	if (baseline && !outcomes->failures)
		length_judge(gate, report, gaps);
}
