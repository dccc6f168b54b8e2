#include "analyzer/compare/gate_paths.h"

#include "analyzer/compare/comparison.h"
#include "analyzer/format/text.h"

#define MAX_OTHER_LINES 5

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
	GHashTable *prefixes;
	/** What a window is called, or NULL if there are none. */
	const char *noun;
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

static const struct window_spread *path_spread(const struct judge *judge,
					       const struct call_path *path)
{
	const struct windows *windows = judge->report->profile->windows;

	g_assert(windows);
	return &g_array_index(windows->groups, struct window_group, path->index).allocations;
}

static void headline_append(GString *text, const struct judge *judge, const struct pairing *pairing,
			    const struct culprit *culprit, const struct figure *figure)
{
	if (culprit->frame && culprit->frame->name)
		text_append_function(text, culprit->frame, 2);
	else
		g_string_append(text, pairing->key);
	g_string_append_printf(
		text, " now allocates %s",
		figure->measure == MEASURE_BYTES
			? measure_spell_against(MEASURE_BYTES, figure->after, figure->before).text
			: COUNT_OF(figure->after, "time"));
	if (figure->is_per_window)
		g_string_append_printf(text, " %s %s",
				       path_spread(judge, pairing->path)->windows ==
						       judge->report->profile->windows->count
					       ? "a"
					       : "in one",
				       judge->noun);
	g_string_append_printf(
		text, " (baseline: %s)",
		measure_spell_against(figure->measure, figure->before, figure->after).text);
}

static void origin_note(struct outcome *outcome, const struct judge *judge,
			const struct pairing *pairing, const struct culprit *culprit)
{
	struct blame blame = resolver_blame(judge->report->resolver, culprit->site->stack);
	g_autoptr(GString) text = g_string_new("through ");

	text_append_through(text, &blame, culprit->site->op_type);
	if (blame.line && blame.line->line_id != culprit->frame->line_id)
		text_append_line(g_string_append(text, " in "), blame.line);
	if (judge->noun)
		g_string_append_printf(
			text, ", in %s of %s", COUNT(path_spread(judge, pairing->path)->windows),
			COUNT_OF(judge->report->profile->windows->count, judge->noun));
	outcome_note(outcome, "%s", text->str);
}

static void other_lines_note(struct outcome *outcome, const struct culprit *culprit)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (guint i = 0; i < MIN(culprit->other_lines->len, MAX_OTHER_LINES); i++)
		text_append_place(g_string_append(text, i ? ", " : ""),
				  culprit->other_lines->pdata[i]);
	if (text->len)
		outcome_note(outcome, "these figures also count %s%s", text->str,
			     culprit->other_lines->len > MAX_OTHER_LINES ? " and more" : "");
}

static void excess_report(const struct judge *judge, const struct pairing *pairing,
			  const struct figure *figure, struct outcomes *outcomes)
{
	g_auto(Culprit) culprit =
		culprit_find(judge->report->resolver, judge->prefixes, pairing, figure->measure);
	struct outcome *outcome = outcomes_fail(outcomes, pairing->key, culprit.frame);
	const struct figures *before = &pairing->before.figures;
	const struct figures *after = &pairing->after.figures;

	headline_append(outcome->headline, judge, pairing, &culprit, figure);
	if (culprit.frame)
		origin_note(outcome, judge, pairing, &culprit);
	outcome_note(outcome, "in all %s and %s (baseline: %s and %s)",
		     COUNT_OF(after->allocations, "allocation"), SIZE(after->allocated_bytes),
		     COUNT(before->allocations), SIZE(before->allocated_bytes));
	other_lines_note(outcome, &culprit);
	outcome_note(outcome, "%spath: %s", before->allocations ? "" : "new ", pairing->key);
}

void gate_judge_paths(const struct gate *gate, const struct report *report,
		      const struct call_paths *paths, struct outcomes *outcomes)
{
	const struct windows *windows = report->profile->windows;
	g_autoptr(GArray) pairings = comparison_pair(gate->baseline->paths, paths, gate->tolerance);
	g_autoptr(GHashTable) prefixes = comparison_prefixes(gate->baseline->paths);
	g_autofree char *noun = windows ? text_window_noun(windows) : NULL;
	const struct judge judge = {gate, report, prefixes, noun};
	guint passed = 0;
	guint lower = 0;

	for (guint i = 0; i < pairings->len; i++) {
		const struct pairing *pairing = &g_array_index(pairings, struct pairing, i);
		struct figure figure;

		if (excess_find(&judge, pairing, &figure)) {
			excess_report(&judge, pairing, &figure, outcomes);
			continue;
		}
		outcomes_pass(outcomes, pairing->key);
		passed++;
		lower += gate_allowance(gate, report, MEASURE_ALLOCATIONS,
					pairing->after.figures.allocations,
					false) < pairing->before.figures.allocations;
	}

	GString *summary = outcomes_pass(outcomes, "call paths")->headline;

	g_string_printf(summary, "%s within the baseline", COUNT_OF(passed, "call path"));
	if (windows)
		g_string_append_printf(summary, ", in %s", COUNT_OF(windows->count, noun));
	if (lower)
		g_string_append_printf(summary, "; %s well below it", COUNT(lower));
}
