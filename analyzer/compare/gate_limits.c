#include "analyzer/compare/gate_limits.h"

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

/* Returns the line with the most of @measure in @tests, which have some. */
static const struct line *tests_largest_line(const struct site_table *heap, const GPtrArray *tests,
					     enum measure measure)
{
	uint64_t *sums = g_new0(uint64_t, heap->lines->len);
	uint32_t largest = 0;

	for (guint i = 0; i < tests->len; i++) {
		const GPtrArray *runs = ((const struct report_test *)tests->pdata[i])->runs;

		for (guint run = 0; run < runs->len; run++) {
			const GArray *parts = ((const struct report_run *)runs->pdata[run])->parts;

			for (guint at = 0; at < parts->len; at++) {
				const struct test_part *part =
					&g_array_index(parts, struct test_part, at);

				sums[part->site->line] += measure_of(&part->figures, measure);
				if (sums[part->site->line] > sums[largest])
					largest = part->site->line;
			}
		}
	}
	g_free(sums);
	return line_at(heap, largest);
}

static void tests_limit_judge(const struct report *report, enum measure measure, uint64_t limit,
			      struct outcomes *outcomes)
{
	g_autoptr(GPtrArray) over = g_ptr_array_new();
	g_autofree char *subject = g_strconcat("max-", measure_name(measure), NULL);

	for (guint i = 0; i < report->tests.tests->len; i++)
		if (measure_of(&test_at(&report->tests, i)->figures, measure) > limit)
			g_ptr_array_add(over, (void *)test_at(&report->tests, i));
	report_tests_rank(over, measure);

	struct outcome *outcome =
		over->len ? outcomes_fail(
				    outcomes, subject,
				    tests_largest_line(report_heap(report), over, measure)->frame)
			  : outcomes_pass(outcomes, subject);

	g_string_printf(outcome->headline, "%s is %s the limit of %s in %s", total_name(measure),
			over->len ? "over" : "within", measure_spell(measure, limit).text,
			COUNT_OF(over->len ?: report->tests.tests->len, "test"));
	for (guint i = 0; i < over->len; i++) {
		const struct report_test *test = over->pdata[i];
		uint64_t value = measure_of(&test->figures, measure);

		outcome_add_row(outcome, test->name,
				g_strdup(measure_spell_against(measure, value, limit).text));
	}
}

void gate_judge_limits(const struct gate *gate, const struct report *report,
		       struct outcomes *outcomes)
{
	const struct {
		enum measure measure;
		uint64_t value;
	} limits[] = {
		{MEASURE_PEAK, gate->max_peak_bytes},
		{MEASURE_UNFREED_BY_PROGRAM, gate->max_unfreed_bytes},
		{MEASURE_ALLOCATIONS, gate->max_allocations},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
		if (limits[i].value != GATE_NO_LIMIT)
			(report->tests.tests->len ? tests_limit_judge : limit_judge)(
				report, limits[i].measure, limits[i].value, outcomes);
}

static struct outcome *failure_first(const struct outcomes *outcomes)
{
	for (guint i = 0; i < outcomes->list->len; i++)
		if (((struct outcome *)outcomes->list->pdata[i])->kind == OUTCOME_FAILURE)
			return outcomes->list->pdata[i];
	return NULL;
}

void gate_judge_total(const struct gate *gate, const struct report *report, enum cost cost,
		      struct outcomes *outcomes)
{
	const struct site_table *heap = report_heap(report);
	const struct costs *before = &gate->baseline->totals;
	const struct costs after = gate_totals(gate, report);
	enum measure measure = cost == COST_PEAK ? MEASURE_PEAK : MEASURE_UNFREED_BY_PROGRAM;
	uint64_t value = after.of[cost];
	uint64_t allowed = gate_cost_allowance(gate, report, cost, before, &after);
	bool has_failed = cost == COST_PEAK ? value > allowed : gate_total_leaks(gate, report);
	struct outcome *first = failure_first(outcomes);

	if (before->of[cost] == COST_UNSET)
		return;

	g_autofree char *text =
		has_failed && value <= allowed
			? g_strdup_printf("unfreed memory is now in %s (baseline: %s)",
					  COUNT_OF(after.of[COST_UNFREED_BLOCKS], "block"),
					  COUNT(before->of[COST_UNFREED_BLOCKS]))
			: g_strdup_printf("%s is %s%s (baseline: %s, limit: %s)",
					  total_name(measure), has_failed ? "now " : "",
					  measure_spell_against(measure, value, allowed).text,
					  SIZE(before->of[cost]),
					  measure_spell_against(measure, allowed, value).text);

	if (!has_failed) {
		g_string_assign(outcomes_pass(outcomes, measure_name(measure))->headline, text);
	} else if (first && cost == COST_PEAK) {
		/* A higher peak follows from most other causes. */
		outcome_note(first, "%s", text);
	} else {
		/* The baseline has this figure only in total: go by the size of the increase. */
		const struct line *line =
			line_nearest(heap, measure, value - MIN(value, before->of[cost]), NULL);
		struct outcome *outcome = outcomes_fail(outcomes, measure_name(measure),
							line && !first ? line->frame : NULL);

		g_string_assign(outcome->headline, text);
		holders_note(outcome, heap, measure);
	}
}
