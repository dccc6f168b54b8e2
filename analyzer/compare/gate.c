#include "analyzer/compare/gate.h"

#include "analyzer/compare/evidence.h"
#include "analyzer/compare/forbidden.h"
#include "analyzer/compare/gate_paths.h"
#include "analyzer/format/text.h"

#define MAX_HOLDERS 3

/* Returns the line whose @measure is nearest to @wanted, but for those in @taken, or NULL. */
static const struct line *line_nearest(const struct site_table *heap, enum measure measure,
				       uint64_t wanted, GPtrArray *taken)
{
	const struct line *best = NULL;
	uint64_t best_distance = 0;

	for (guint i = 0; i < heap->lines->len; i++) {
		const struct line *line = line_at(heap, i);
		uint64_t value = measure_of(&line->figures, measure);
		uint64_t distance = MAX(value, wanted) - MIN(value, wanted);

		if (value && (!best || distance < best_distance) &&
		    !(taken && g_ptr_array_find(taken, line, NULL))) {
			best = line;
			best_distance = distance;
		}
	}
	return best;
}

static void holders_note(struct outcome *outcome, const struct site_table *heap,
			 enum measure measure)
{
	g_autoptr(GPtrArray) taken = g_ptr_array_new();
	const struct line *line;

	while (taken->len < MAX_HOLDERS &&
	       (line = line_nearest(heap, measure, UINT64_MAX, taken))) {
		g_autoptr(GString) text = g_string_new(NULL);

		text_append_line(text, line->frame);
		outcome_note(outcome, "%s from %s",
			     measure_spell(measure, measure_of(&line->figures, measure)).text,
			     text->str);
		g_ptr_array_add(taken, (void *)line);
	}
}

static const char *total_name(enum measure measure)
{
	if (measure == MEASURE_ALLOCATIONS)
		return "the number of allocations";
	return measure == MEASURE_PEAK ? "the peak" : "unfreed memory";
}

static void limit_judge(const struct report *report, enum measure measure, uint64_t limit,
			struct outcomes *outcomes)
{
	const struct site_table *heap = report_heap(report);
	uint64_t value = measure_of(&heap->total, measure);
	g_autofree char *subject = g_strconcat("max-", measure_name(measure), NULL);
	struct outcome *outcome;

	if (limit == GATE_NO_LIMIT)
		return;
	if (value <= limit) {
		outcome = outcomes_pass(outcomes, subject);
	} else {
		outcome = outcomes_fail(outcomes, subject,
					line_nearest(heap, measure, UINT64_MAX, NULL)->frame);
		holders_note(outcome, heap, measure);
	}
	g_string_append_printf(outcome->headline, "%s is %s, %s the limit of %s",
			       total_name(measure),
			       measure_spell_against(measure, value, limit).text,
			       value <= limit ? "within" : "over",
			       measure_spell_against(measure, limit, value).text);
}

static void total_judge(const struct gate *gate, const struct report *report, enum measure measure,
			uint64_t before, bool has_culprit, struct outcomes *outcomes)
{
	const struct site_table *heap = report_heap(report);
	uint64_t value = measure_of(&heap->total, measure);
	uint64_t allowed = gate_allowance(gate, report, measure, before, measure != MEASURE_PEAK);
	struct outcome *outcome;

	if (before == GATE_NO_LIMIT)
		return;
	if (value <= allowed) {
		outcome = outcomes_pass(outcomes, measure_name(measure));
	} else {
		/* A baseline has this figure only in total: go by the size of the increase. */
		outcome = outcomes_fail(
			outcomes, measure_name(measure),
			has_culprit ? NULL
				    : line_nearest(heap, measure, value - before, NULL)->frame);
		holders_note(outcome, heap, measure);
	}
	g_string_append_printf(outcome->headline, "%s is %s%s (baseline: %s, limit: %s)",
			       total_name(measure), value <= allowed ? "" : "now ",
			       measure_spell_against(measure, value, allowed).text, SIZE(before),
			       measure_spell_against(measure, allowed, value).text);
}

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

void gate_judge(const struct gate *gate, const struct report *report,
		const struct call_paths *paths, struct warning_list *gaps,
		struct outcomes *outcomes)
{
	const struct baseline *baseline = gate->baseline;
	const struct evidence_needs needs = {
		.paths = baseline != NULL,
		.unfreed = gate->max_unfreed_bytes != GATE_NO_LIMIT ||
			   (baseline && baseline->unfreed_bytes != GATE_NO_LIMIT),
		.forbidden = gate->forbidden,
	};

	evidence_examine(report, &needs, gaps);
	if (gaps->items->len)
		return;
	if (baseline) {
		gate_judge_paths(gate, report, paths, outcomes);

		bool has_culprit = outcomes->failures > 0;

		total_judge(gate, report, MEASURE_PEAK, baseline->peak_bytes, has_culprit,
			    outcomes);
		total_judge(gate, report, MEASURE_UNFREED, baseline->unfreed_bytes, has_culprit,
			    outcomes);
	}
	limit_judge(report, MEASURE_PEAK, gate->max_peak_bytes, outcomes);
	limit_judge(report, MEASURE_UNFREED, gate->max_unfreed_bytes, outcomes);
	limit_judge(report, MEASURE_ALLOCATIONS, gate->max_allocations, outcomes);
	for (const char *const *name = gate->forbidden; name && *name; name++)
		forbidden_judge(report, *name, outcomes);
	if (baseline && !outcomes->failures)
		length_judge(gate, report, gaps);
}
