#include "analyzer/compare/gate_paths.h"

#include <math.h>

#include "analyzer/compare/cause_text.h"
#include "analyzer/compare/comparison.h"
#include "analyzer/compare/renames.h"
#include "analyzer/format/text.h"

/* One of a path's figures, against the baseline's. */
struct figure {
	enum measure measure;
	bool is_per_window;
	uint64_t before;
	uint64_t after;
};

struct judge {
	const struct gate *gate;
	const struct report *report;
	/** What a window is called, or NULL if there are none. */
	const char *noun;
	/** Whether unfreed memory is over its limit in total, and the baseline has it by path. */
	bool seeks_leaks;
};

/* Sets @figure to the most telling one that is over its allowance, if any is. */
static bool excess_find(const struct judge *judge, const struct pairing *pairing,
			struct figure *figure)
{
	const struct call_path *before = &pairing->before;
	const struct call_path *after = &pairing->after;
	const struct figure figures[] = {
		{MEASURE_ALLOCATIONS, true, before->window_allocations, after->window_allocations},
		{MEASURE_ALLOCATIONS, false, before->figures.allocations,
		 after->figures.allocations},
		{MEASURE_BYTES, true, before->window_bytes, after->window_bytes},
		{MEASURE_BYTES, false, before->figures.allocated_bytes,
		 after->figures.allocated_bytes},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
		*figure = figures[i];
		if (figure->after > gate_allowance(judge->gate, judge->report, figure->measure,
						   figure->before, !figure->is_per_window))
			return true;
	}
	return false;
}

static struct account account_make(const struct judge *judge, const struct pairing *pairing)
{
	struct costs before = costs_of(&pairing->before.figures);
	struct costs after = costs_of(&pairing->after.figures);
	struct account account = {g_array_new(FALSE, FALSE, sizeof(struct charge)),
				  .subject = pairing};
	struct figure figure;

	for (enum cost cost = 0; cost < COST_COUNT; cost++) {
		uint64_t expected = gate_scale(judge->gate, judge->report, before.of[cost]);

		account.slack[cost] = INFINITY;
		if (cost == COST_PEAK || (cost_is_leak(cost) && !judge->seeks_leaks))
			continue;
		account.growth[cost] = (double)after.of[cost] - (double)expected;
		account.slack[cost] = (double)gate_cost_allowance(judge->gate, judge->report, cost,
								  &before, &after) -
				      (double)expected;
	}
	/* One window can be over its limit while the total is not. */
	if (excess_find(judge, pairing, &figure) && figure.is_per_window) {
		enum cost cost = figure.measure == MEASURE_BYTES ? COST_BYTES : COST_ALLOCATIONS;

		account.growth[cost] =
			fmax(account.growth[cost], (double)(figure.after - figure.before));
		account.slack[cost] = 0;
	}
	return account;
}

static void account_clear(void *item)
{
	g_array_unref(((struct account *)item)->charges);
}

/* @pairing_of_path goes by the index of each of @paths. */
static GArray *accounts_make(const struct judge *judge, const GArray *pairings,
			     const struct call_paths *paths, const guint *pairing_of_path)
{
	GArray *accounts = g_array_new(FALSE, FALSE, sizeof(struct account));

	g_array_set_clear_func(accounts, account_clear);
	for (guint i = 0; i < pairings->len; i++) {
		struct account account =
			account_make(judge, &g_array_index(pairings, struct pairing, i));

		g_array_append_val(accounts, account);
	}
	for (guint i = 0; i < paths->list->len; i++) {
		const struct call_path *path = paths->list->pdata[i];

		for (guint at = 0; path->figures.allocations && at < path->sites->len; at++) {
			const struct site *site = path->sites->pdata[at];
			struct figures figures = site_figures(site);
			struct charge charge = {site, .costs = costs_of(&figures)};

			g_array_append_val(
				g_array_index(accounts, struct account, pairing_of_path[i]).charges,
				charge);
		}
	}
	return accounts;
}

static const struct pairing *cause_pairing(const struct cause *cause, guint index)
{
	return ((const struct account *)cause->accounts->pdata[index])->subject;
}

static const struct window_spread *path_spread(const struct judge *judge,
					       const struct call_path *path)
{
	const struct windows *windows = judge->report->profile->windows;

	g_assert(windows);
	return &g_array_index(windows->groups, struct window_group, path->index).allocations;
}

/* Returns @cause's paths as one. Their windows' maxima do not add up, so several have none. */
static struct pairing pairings_sum(const struct cause *cause)
{
	struct pairing sum = *cause_pairing(cause, 0);

	for (guint i = 1; i < cause->accounts->len; i++) {
		figures_add(&sum.before.figures, &cause_pairing(cause, i)->before.figures);
		figures_add(&sum.after.figures, &cause_pairing(cause, i)->after.figures);
		sum.after.window_allocations = sum.after.window_bytes = 0;
	}
	return sum;
}

static void growth_headline_write(GString *text, const struct judge *judge,
				  const struct cause *cause, const struct pairing *sum)
{
	struct figure figure;

	if (!excess_find(judge, sum, &figure) || (cause->accounts->len > 1 && !cause->frame)) {
		g_string_append_printf(text, "%s went over the baseline",
				       COUNT_OF(cause->accounts->len, "call path"));
		return;
	}
	if (cause->frame && cause->frame->name)
		cause_append_function(text, cause);
	else
		g_string_append(text, sum->key);
	g_string_append_printf(
		text, " now allocates %s",
		figure.measure == MEASURE_BYTES
			? measure_spell_against(MEASURE_BYTES, figure.after, figure.before).text
			: COUNT_OF(figure.after, "time"));
	if (figure.is_per_window)
		g_string_append_printf(text, " %s %s",
				       path_spread(judge, sum->path)->windows ==
						       judge->report->profile->windows->count
					       ? "a"
					       : "in one",
				       judge->noun);
	if (cause->accounts->len > 1)
		g_string_append_printf(text, " on %s", COUNT_OF(cause->accounts->len, "call path"));
	g_string_append_printf(
		text, " (baseline: %s)",
		measure_spell_against(figure.measure, figure.before, figure.after).text);
}

static void leak_headline_write(struct outcome *outcome, const struct judge *judge,
				const struct cause *cause)
{
	uint64_t before = judge->gate->baseline->totals.of[COST_UNFREED];
	uint64_t after = gate_totals(judge->gate, judge->report).of[COST_UNFREED];
	g_autoptr(GString) line = g_string_new(NULL);

	g_string_append_printf(outcome->headline, "unfreed memory is now %s (baseline: %s)",
			       cost_spell(COST_UNFREED, after, before).text,
			       cost_spell(COST_UNFREED, before, after).text);
	if (!cause->frame)
		return;
	text_append_line(line, cause->frame);
	outcome_note(outcome, "%s from %s, in %s", SIZE(cause->costs.of[COST_UNFREED]), line->str,
		     COUNT_OF(cause->costs.of[COST_UNFREED_BLOCKS], "block"));
}

static void origin_note(struct outcome *outcome, const struct judge *judge,
			const struct cause *cause)
{
	g_autoptr(GString) text = g_string_new(NULL);

	cause_append_origin(text, judge->report->resolver, cause);
	if (judge->noun && cause->accounts->len == 1 && !cost_is_leak(cause->cost))
		g_string_append_printf(
			text, ", in %s of %s",
			COUNT(path_spread(judge, cause_pairing(cause, 0)->path)->windows),
			COUNT_OF(judge->report->profile->windows->count, judge->noun));
	outcome_note(outcome, "%s", text->str);
}

static void rows_add(struct outcome *outcome, const struct cause *cause)
{
	for (guint i = 0; i < cause->accounts->len; i++) {
		const struct pairing *pairing = cause_pairing(cause, i);
		enum cost cost = cause_cost_for(cause, cause->accounts->pdata[i]);

		outcome_add_row(outcome, pairing->key,
				cause_spell_change(cost,
						   costs_of(&pairing->before.figures).of[cost],
						   costs_of(&pairing->after.figures).of[cost]));
	}
}

static void cause_report(const struct judge *judge, const struct cause *cause,
			 struct outcomes *outcomes)
{
	struct pairing sum = pairings_sum(cause);
	const struct figures *before = &sum.before.figures;
	const struct figures *after = &sum.after.figures;
	bool is_one_path = cause->accounts->len == 1;
	struct outcome *outcome =
		outcomes_fail(outcomes, is_one_path ? sum.key : NULL, cause->frame);

	if (cost_is_leak(cause->cost))
		leak_headline_write(outcome, judge, cause);
	else
		growth_headline_write(outcome->headline, judge, cause, &sum);
	if (cause->frame)
		origin_note(outcome, judge, cause);
	if (!cost_is_leak(cause->cost))
		outcome_note(outcome, "in all %s and %s (baseline: %s and %s)",
			     COUNT_OF(after->allocations, "allocation"),
			     SIZE(after->allocated_bytes), COUNT(before->allocations),
			     SIZE(before->allocated_bytes));
	cause_note_doubts(outcome, cause);
	if (is_one_path)
		outcome_note(outcome, "%spath: %s", before->allocations ? "" : "new ", sum.key);
	else
		rows_add(outcome, cause);
}

static void passes_report(const struct judge *judge, const GArray *accounts,
			  struct outcomes *outcomes)
{
	const struct windows *windows = judge->report->profile->windows;
	struct outcome *outcome = outcomes_pass(outcomes, NULL);
	guint lower = 0;

	for (guint i = 0; i < accounts->len; i++) {
		const struct account *account = &g_array_index(accounts, struct account, i);
		const struct pairing *pairing = account->subject;

		if (account_has_failed(account))
			continue;
		outcome_add_row(outcome, pairing->key, NULL);
		lower += gate_allowance(judge->gate, judge->report, MEASURE_ALLOCATIONS,
					pairing->after.figures.allocations,
					false) < pairing->before.figures.allocations;
	}

	GString *summary = outcomes_pass(outcomes, "call paths")->headline;

	g_string_printf(summary, "%s within the baseline",
			COUNT_OF(outcome->rows->len, "call path"));
	if (windows)
		g_string_append_printf(summary, ", in %s", COUNT_OF(windows->count, judge->noun));
	if (lower)
		g_string_append_printf(summary, "; %s well below it", COUNT(lower));
}

bool gate_judge_paths(const struct gate *gate, const struct report *report,
		      const struct call_paths *paths, struct outcomes *outcomes)
{
	const struct windows *windows = report->profile->windows;
	g_autoptr(CallPaths) before = renames_follow(gate->baseline->paths, paths);
	g_autofree guint *pairing_of_path = g_new0(guint, paths->list->len + 1);
	g_autoptr(GArray) pairings =
		comparison_pair(before, paths, gate->tolerance, pairing_of_path);
	g_autofree char *noun = windows ? text_window_noun(windows) : NULL;
	const struct judge judge = {gate, report, noun,
				    gate->baseline->version > 1 && gate_total_leaks(gate, report)};
	g_autoptr(GArray) accounts = accounts_make(&judge, pairings, paths, pairing_of_path);
	g_autoptr(GPtrArray) causes = causes_find(report->resolver, accounts, NULL);
	bool has_leak = false;

	for (guint i = 0; i < causes->len; i++) {
		const struct cause *cause = causes->pdata[i];

		cause_report(&judge, cause, outcomes);
		has_leak |= cost_is_leak(cause->cost);
	}
	passes_report(&judge, accounts, outcomes);
	return has_leak;
}
