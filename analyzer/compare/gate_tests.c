#include "analyzer/compare/gate_tests.h"

#include <math.h>

#include "analyzer/compare/cause_text.h"
#include "analyzer/compare/suite.h"
#include "analyzer/format/text.h"
#include "analyzer/report/test_code.h"

#define MAX_CALLERS 3

/* A test that both the baseline and the run have. */
struct test_match {
	const struct budget *before;
	const struct budget *after;
	/** Where it is well below the baseline: in which figure, and by what share of that. */
	enum cost saved_cost;
	double saving;
};

struct suite_judge {
	const struct gate *gate;
	const struct report *report;
	const struct suite *suite;
	/** Of struct test_match, and of struct account for each. */
	GArray *matches;
	GArray *accounts;
	/** Of const struct budget *: the run's tests that the baseline lacks. */
	GPtrArray *new_tests;
};

guint gate_count_tests(const struct baseline *baseline, const struct report *report)
{
	guint count = 0;

	for (guint i = 0; i < report->tests.tests->len; i++)
		count += budgets_find(&baseline->budgets[BUDGET_TEST],
				      test_at(&report->tests, i)->name) != NULL;
	return count;
}

static uint64_t surplus(uint64_t value, uint64_t other)
{
	return value > other ? value - other : 0;
}

/* What a test may have more because set-up moved into its peak, or is no longer known as such. */
static uint64_t setup_slack(const struct suite_judge *judge, const struct test_match *match,
			    enum cost cost)
{
	const struct costs *before = &match->before->once;
	const struct costs *after = &match->after->once;

	if (cost == COST_PEAK)
		return surplus(after->of[COST_BYTES], before->of[COST_BYTES]);
	return MIN(surplus(before->of[cost], after->of[cost]), judge->suite->unpaid.of[cost]);
}

static struct account account_make(const struct suite_judge *judge, const struct test_match *match,
				   GArray *charges)
{
	const struct costs *before = &match->before->costs;
	const struct costs *after = &match->after->costs;
	struct account account = {.charges = charges, .subject = match};

	for (enum cost cost = 0; cost < COST_COUNT; cost++) {
		uint64_t allowed = gate_cost_allowance(judge->gate, NULL, cost, before, after);
		enum cost known = cost == COST_UNFREED_BLOCKS ? COST_UNFREED : cost;

		account.slack[cost] = INFINITY;
		if (before->of[cost] == COST_UNSET || before->of[known] == COST_UNSET)
			continue;
		account.growth[cost] = (double)after->of[cost] - (double)before->of[cost];
		account.slack[cost] = (double)(allowed - before->of[cost]) +
				      (double)setup_slack(judge, match, cost);
	}
	return account;
}

static void saving_find(const struct suite_judge *judge, struct test_match *match)
{
	const struct costs *before = &match->before->costs;
	const struct costs *after = &match->after->costs;

	for (enum cost cost = 0; cost <= COST_UNFREED && !match->saving; cost++) {
		if (before->of[cost] == COST_UNSET ||
		    (cost == COST_PEAK && match->before->once.of[COST_BYTES]) ||
		    gate_cost_allowance(judge->gate, NULL, cost, after, before) >= before->of[cost])
			continue;
		match->saved_cost = cost;
		match->saving = 1 - (double)after->of[cost] / (double)before->of[cost];
	}
}

static void tests_match(struct suite_judge *judge)
{
	const GPtrArray *tests = judge->suite->budgets[BUDGET_TEST].list;

	/* Accounts point into it. */
	g_array_set_size(judge->matches, tests->len);
	for (guint i = 0; i < tests->len; i++) {
		const struct budget *after = tests->pdata[i];
		const struct budget *before =
			budgets_find(&judge->gate->baseline->budgets[BUDGET_TEST], after->name);
		struct test_match *match = &g_array_index(judge->matches, struct test_match, i);

		if (!before) {
			g_ptr_array_add(judge->new_tests, (void *)after);
			continue;
		}
		*match = (struct test_match){.before = before, .after = after};
		saving_find(judge, match);

		struct account account =
			account_make(judge, match, judge->suite->charges->pdata[i]);

		g_array_append_val(judge->accounts, account);
	}
}

/* Returns what the baseline's tests that did not run had between them. */
static struct room absent_tests_sum(const struct suite_judge *judge)
{
	const GPtrArray *tests = judge->gate->baseline->budgets[BUDGET_TEST].list;
	struct room sum = {0};

	for (guint i = 0; i < tests->len; i++) {
		const struct budget *test = tests->pdata[i];

		if (budgets_find(&judge->suite->budgets[BUDGET_TEST], test->name))
			continue;
		for (enum cost cost = 0; cost < COST_COUNT; cost++)
			sum.of[cost] += (double)test->costs.of[cost];
	}
	return sum;
}

/* A function that is new, but has the very figures of one that has vanished, was renamed. */
static const struct budget *function_before(const struct suite_judge *judge, const char *name,
					    const struct room *now)
{
	const struct budgets *before = &judge->gate->baseline->budgets[BUDGET_FUNCTION];
	const struct budget *function = budgets_find(before, name);

	for (guint i = 0; !function && now->of[COST_ALLOCATIONS] && i < before->list->len; i++) {
		const struct budget *other = before->list->pdata[i];

		if ((double)other->costs.of[COST_ALLOCATIONS] == now->of[COST_ALLOCATIONS] &&
		    (double)other->costs.of[COST_BYTES] == now->of[COST_BYTES] &&
		    !budgets_find(&judge->suite->budgets[BUDGET_FUNCTION], other->name))
			function = other;
	}
	return function;
}

/* The baseline's share of a function is over all tests, so those that did not run widen its room.
 */
static struct room *rooms_measure(const struct suite_judge *judge)
{
	const GPtrArray *functions = judge->suite->budgets[BUDGET_FUNCTION].list;
	struct room *rooms = g_new0(struct room, functions->len + 1);
	struct room absent = absent_tests_sum(judge);

	for (guint i = 0; i < judge->accounts->len; i++) {
		const GArray *charges = g_array_index(judge->accounts, struct account, i).charges;

		for (guint at = 0; at < charges->len; at++) {
			const struct charge *charge = &g_array_index(charges, struct charge, at);

			for (enum cost cost = 0; cost < COST_COUNT; cost++)
				rooms[charge->function].of[cost] += (double)charge->costs.of[cost];
		}
	}
	for (guint i = 0; i < functions->len; i++) {
		const struct budget *before = function_before(
			judge, ((const struct budget *)functions->pdata[i])->name, &rooms[i]);

		for (enum cost cost = 0; before && cost < COST_COUNT; cost++)
			rooms[i].of[cost] -=
				fmax((double)before->costs.of[cost] - absent.of[cost], 0);
	}
	return rooms;
}

static uint64_t growth_sum(const struct cause *cause, enum cost cost)
{
	double sum = 0;

	for (guint i = 0; i < cause->accounts->len; i++)
		sum += fmax(((const struct account *)cause->accounts->pdata[i])->growth[cost], 0);
	return cause->frame ? MIN((uint64_t)sum, cause->costs.of[cost]) : (uint64_t)sum;
}

static void headline_write(GString *text, const struct cause *cause)
{
	g_autofree char *tests = g_strdup(COUNT_OF(cause->accounts->len, "test"));

	if (!cause->frame) {
		g_string_append_printf(text, "%s went over the baseline, with no one line to blame",
				       tests);
		return;
	}
	cause_append_function(text, cause);
	if (cost_is_leak(cause->cost))
		g_string_append_printf(text, " leaves %s more unfreed, in %s",
				       SIZE(growth_sum(cause, COST_UNFREED)), tests);
	else if (cause->cost == COST_PEAK)
		g_string_append_printf(text, " raises the peak of %s", tests);
	else if (cause->cost == COST_BYTES)
		g_string_append_printf(text, " allocates %s more, in %s",
				       SIZE(growth_sum(cause, COST_BYTES)), tests);
	else
		g_string_append_printf(
			text, " makes %s (%s), in %s",
			COUNT_OF(growth_sum(cause, COST_ALLOCATIONS), "more allocation"),
			SIZE(growth_sum(cause, COST_BYTES)), tests);
}

static void origin_note(struct outcome *outcome, struct resolver *resolver,
			const struct cause *cause)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct blame blame = resolver_blame(resolver, cause->site->stack);
	const struct report_frame *frame = blame.line;

	cause_append_origin(text, resolver, cause);
	while (frame && frame->line_id != cause->frame->line_id)
		frame = blame_next_caller(&blame);
	for (int i = 0; i < MAX_CALLERS && (frame = blame_next_caller(&blame)) &&
			!test_code_is_framework(frame);
	     i++)
		text_append_caller(g_string_append(text, i ? " <- " : ", called from "), frame);
	outcome_note(outcome, "%s", text->str);
}

static void match_add_row(struct outcome *outcome, const struct test_match *match, enum cost cost)
{
	outcome_add_row(outcome, match->after->name,
			cause_spell_change(cost, match->before->costs.of[cost],
					   match->after->costs.of[cost]));
}

static void cause_report(const struct suite_judge *judge, const struct cause *cause,
			 struct outcomes *outcomes)
{
	struct outcome *outcome = outcomes_fail(outcomes, NULL, cause->frame);

	headline_write(outcome->headline, cause);
	if (cause->frame)
		origin_note(outcome, judge->report->resolver, cause);
	cause_note_doubts(outcome, cause);
	for (guint i = 0; i < cause->accounts->len; i++) {
		const struct account *account = cause->accounts->pdata[i];

		match_add_row(outcome, account->subject, cause_cost_for(cause, account));
	}
}

static void new_tests_report(const struct suite_judge *judge, struct outcomes *outcomes)
{
	struct outcome *outcome = outcomes_remark(outcomes);

	g_string_printf(outcome->headline, "%s passed unchecked: make a new baseline to guard %s",
			COUNT_OF(judge->new_tests->len, "new test"),
			judge->new_tests->len == 1 ? "it" : "them");
	for (int leaks = 1; leaks >= 0; leaks--) {
		for (guint i = 0; i < judge->new_tests->len; i++) {
			const struct budget *test = judge->new_tests->pdata[i];
			const uint64_t *figures = test->costs.of;

			if ((figures[COST_UNFREED_BLOCKS] > 0) == leaks)
				outcome_add_row(outcome, test->name,
						g_strdup_printf("%s, %s unfreed",
								COUNT_OF(figures[COST_ALLOCATIONS],
									 "allocation"),
								SIZE(figures[COST_UNFREED])));
		}
	}
}

static int saving_compare(const void *left, const void *right)
{
	double a = (*(const struct test_match *const *)left)->saving;
	double b = (*(const struct test_match *const *)right)->saving;

	return (a < b) - (a > b);
}

static void savings_report(GPtrArray *cheaper, struct outcomes *outcomes)
{
	struct outcome *outcome = outcomes_remark(outcomes);

	g_string_printf(outcome->headline, "%s got cheaper: make a new baseline to keep the gain",
			COUNT_OF(cheaper->len, "test"));
	g_ptr_array_sort(cheaper, saving_compare);
	for (guint i = 0; i < cheaper->len; i++) {
		const struct test_match *match = cheaper->pdata[i];

		match_add_row(outcome, match, match->saved_cost);
	}
}

static void passes_report(const struct suite_judge *judge, struct outcomes *outcomes)
{
	guint absent = judge->gate->baseline->budgets[BUDGET_TEST].list->len - judge->accounts->len;
	struct outcome *outcome = outcomes_pass(outcomes, NULL);
	g_autoptr(GPtrArray) cheaper = g_ptr_array_new();

	for (guint i = 0; i < judge->accounts->len; i++) {
		const struct account *account = &g_array_index(judge->accounts, struct account, i);
		const struct test_match *match = account->subject;

		if (account_has_failed(account))
			continue;
		if (match->saving > 0)
			g_ptr_array_add(cheaper, (void *)match);
		else
			outcome_add_row(outcome, match->after->name, NULL);
	}
	if (outcome->rows->len || cheaper->len || absent)
		g_string_printf(outcome->headline, "%s within the baseline",
				COUNT_OF(outcome->rows->len + cheaper->len, "test"));
	if (absent)
		g_string_append_printf(outcome->headline, "; %s of its tests did not run",
				       COUNT(absent));
	if (judge->new_tests->len)
		new_tests_report(judge, outcomes);
	if (cheaper->len)
		savings_report(cheaper, outcomes);
}

void gate_judge_tests(const struct gate *gate, const struct report *report,
		      struct outcomes *outcomes)
{
	g_autoptr(Suite) suite = suite_create(report, gate->baseline->budgets);
	g_autoptr(GArray) matches = g_array_new(FALSE, TRUE, sizeof(struct test_match));
	g_autoptr(GArray) accounts = g_array_new(FALSE, FALSE, sizeof(struct account));
	g_autoptr(GPtrArray) new_tests = g_ptr_array_new();
	struct suite_judge judge = {gate, report, suite, matches, accounts, new_tests};

	tests_match(&judge);

	g_autofree struct room *rooms = rooms_measure(&judge);
	g_autoptr(GPtrArray) causes = causes_find(report->resolver, accounts, rooms);

	for (guint i = 0; i < causes->len; i++)
		cause_report(&judge, causes->pdata[i], outcomes);
	passes_report(&judge, outcomes);
}
