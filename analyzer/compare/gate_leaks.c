#include "analyzer/compare/gate_leaks.h"

#include <inttypes.h>

#include "analyzer/format/text.h"

#define MAX_ERRORS 20

/* The leaked structures whose first blocks one line allocated. */
struct leaking_line {
	const struct line *line;
	struct block_sum all;
	uint64_t indirect_blocks;
	/** The site with the most. */
	const struct leak_part *heaviest;
	/** That of the function that it is in, over all of that one's lines. */
	const struct budget *function;
};

static int line_compare(const void *left, const void *right)
{
	uint64_t a = ((const struct leaking_line *)left)->all.bytes;
	uint64_t b = ((const struct leaking_line *)right)->all.bytes;

	return (a < b) - (a > b);
}

static struct budget *function_find(struct budgets *functions, const struct line *line)
{
	g_autoptr(GString) name = g_string_new(NULL);

	call_path_append_step(name, line->frame);
	return g_hash_table_lookup(functions->by_name, name->str)
		       ?: budgets_add(functions, name->str);
}

/*
 * Returns an array of struct leaking_line, the largest first, and sums it up in @functions. Their
 * `leaked_in_tests` gets the bytes of the sites that @is_in_tests marks, if it is not NULL.
 */
static GArray *lines_collect(const struct report *report, const bool *is_in_tests,
			     struct budgets *functions)
{
	const struct site_table *heap = report_heap(report);
	GArray *lines = g_array_new(FALSE, TRUE, sizeof(struct leaking_line));
	struct id_map places = {0};

	for (guint i = 0; i < report->leaks.parts->len; i++) {
		const struct leak_part *part =
			&g_array_index(report->leaks.parts, struct leak_part, i);
		uint32_t line = site_at(heap, part->first_site)->line;
		uint32_t at = id_map_intern(&places, line, lines->len);
		struct budget *function = function_find(functions, line_at(heap, line));

		g_array_set_size(lines, MAX(lines->len, at + 1));

		struct leaking_line *entry = &g_array_index(lines, struct leaking_line, at);

		entry->line = line_at(heap, line);
		entry->function = function;
		block_sum_add(&entry->all, part->all);
		entry->indirect_blocks += part->indirect.blocks;
		if (!entry->heaviest || part->all.bytes > entry->heaviest->all.bytes)
			entry->heaviest = part;
		function->costs.of[COST_ALLOCATIONS] += part->all.blocks;
		function->costs.of[COST_BYTES] += part->all.bytes;
		if (is_in_tests && is_in_tests[part->site])
			function->leaked_in_tests += part->all.bytes;
	}
	id_map_clear(&places);
	g_array_sort(lines, line_compare);
	return lines;
}

static struct outcome *failure_find(const struct outcomes *outcomes,
				    const struct report_frame *frame)
{
	for (guint i = 0; frame && outcomes->list && i < outcomes->list->len; i++) {
		struct outcome *outcome = outcomes->list->pdata[i];

		if (outcome->frame && outcome->frame->line_id == frame->line_id)
			return outcome;
	}
	return NULL;
}

/* All that hangs from the first blocks of @site. */
static uint64_t site_leaked_bytes(const struct leaks *leaks, uint32_t site)
{
	uint64_t bytes = 0;

	for (guint i = 0; i < leaks->parts->len; i++) {
		const struct leak_part *part = &g_array_index(leaks->parts, struct leak_part, i);

		bytes += part->first_site == site ? part->all.bytes : 0;
	}
	return bytes;
}

/* A line that has an error already gets a note there. */
static void line_fail(const struct report *report, const struct leaking_line *entry,
		      const char *total, struct outcomes *outcomes)
{
	const struct site *site = site_at(report_heap(report), entry->heaviest->first_site);
	struct blame blame = resolver_blame(report->resolver, site->stack);
	g_autofree char *subject = g_strconcat("leak in ", entry->function->name, NULL);
	struct outcome *outcome = failure_find(outcomes, entry->line->frame);
	g_autoptr(GString) origin = g_string_new(NULL);

	if (outcome) {
		outcome_note(outcome, "%s is leaked from here; %s", SIZE(entry->all.bytes), total);
		return;
	}
	outcome = outcomes_fail(outcomes, subject, entry->line->frame);
	g_string_printf(outcome->headline, "%s is leaked from here, in %s", SIZE(entry->all.bytes),
			COUNT_OF(entry->all.blocks, "block"));

	uint64_t site_bytes = site_leaked_bytes(&report->leaks, entry->heaviest->first_site);

	if (site_bytes < entry->all.bytes)
		g_string_printf(origin, "%s of it from ", SIZE(site_bytes));
	text_append_line(origin, blame.line);
	text_append_through(g_string_append(origin, " via "), &blame, site->op_type);

	const struct report_frame *caller = blame.line ? blame_next_other_function(&blame) : NULL;

	if (caller)
		text_append_caller(g_string_append(origin, " <- "), caller);
	outcome_note(outcome, "%s", origin->str);
	if (entry->indirect_blocks)
		outcome_note(outcome, "other leaked blocks hold %s of them",
			     COUNT(entry->indirect_blocks));
	outcome_note(outcome, "%s", total);
}

/* Returns, for each site, whether all that it leaks is in the figures of tests. */
static bool *test_sites_mark(const struct site_table *heap)
{
	bool *is_in_tests = g_new(bool, heap->sites->len + 1);

	for (guint i = 0; i < heap->sites->len; i++)
		is_in_tests[i] = true;
	for (guint cell = 0; cell < heap->ledger->cells->len; cell++)
		if (!ledger_owner(heap->ledger, cell)->test &&
		    site_table_cell_figures(heap, cell).leaked_blocks)
			is_in_tests[heap->site_of_cell[cell]] = false;
	return is_in_tests;
}

/* Returns the baseline's functions that leak no more, and so may have been renamed. */
static GPtrArray *vanished_collect(const struct budgets *before, const struct budgets *now)
{
	GPtrArray *vanished = g_ptr_array_new();

	for (guint i = 0; i < before->list->len; i++)
		if (!budgets_find(now, ((const struct budget *)before->list->pdata[i])->name))
			g_ptr_array_add(vanished, before->list->pdata[i]);
	return vanished;
}

/* Takes the function out of @vanished that has the very figures of @now. */
static bool rename_take(const struct gate *gate, const struct report *report, GPtrArray *vanished,
			const struct budget *now)
{
	for (guint i = 0; i < vanished->len; i++) {
		const uint64_t *before = ((const struct budget *)vanished->pdata[i])->costs.of;

		if (gate_scale(gate, report, before[COST_ALLOCATIONS]) ==
			    now->costs.of[COST_ALLOCATIONS] &&
		    gate_scale(gate, report, before[COST_BYTES]) == now->costs.of[COST_BYTES]) {
			g_ptr_array_remove_index(vanished, i);
			return true;
		}
	}
	return false;
}

/*
 * Returns the set of @functions that leak more than the baseline allows. How much they leak inside
 * tests depends on which ran and how often, so that is left to the tests' own figures.
 */
static GHashTable *grown_collect(const struct gate *gate, const struct report *report,
				 const struct budgets *functions)
{
	const struct budgets *before = &gate->baseline->budgets[BUDGET_LEAK];
	g_autoptr(GPtrArray) vanished = vanished_collect(before, functions);
	GHashTable *grown = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < functions->list->len; i++) {
		struct budget *now = functions->list->pdata[i];
		const struct budget *known = budgets_find(before, now->name);
		uint64_t allowed =
			known ? gate_scale(gate, report, known->costs.of[COST_BYTES]) : 0;
		uint64_t bytes = now->costs.of[COST_BYTES];

		if (known || vanished->len)
			bytes -= now->leaked_in_tests;
		if (bytes > allowed && bytes - allowed > gate->tolerance_bytes &&
		    (known || !rename_take(gate, report, vanished, now)))
			g_hash_table_add(grown, now);
	}
	return grown;
}

/* With @gate, judges each function against its baseline too, and blames only those that grew. */
static void total_judge(const struct report *report, const char *subject, uint64_t limit,
			const struct gate *gate, struct outcomes *outcomes)
{
	const struct site_table *heap = report_heap(report);
	bool has_tests = gate && gate->baseline->budgets[BUDGET_TEST].list->len;
	g_autofree bool *is_in_tests = has_tests ? test_sites_mark(heap) : NULL;
	uint64_t bytes = heap->total.leaked_bytes;
	struct budgets functions;
	guint errors = 0;

	budgets_init(&functions);

	g_autoptr(GArray) lines = lines_collect(report, is_in_tests, &functions);
	g_autoptr(GHashTable) grown = gate ? grown_collect(gate, report, &functions) : NULL;

	for (guint i = 0; i < functions.list->len; i++)
		bytes -= ((const struct budget *)functions.list->pdata[i])->leaked_in_tests;

	g_autofree char *total = g_strdup_printf(
		"leaked memory%s is %s, %s the %s of %s", has_tests ? " outside tests" : "",
		cost_spell(COST_BYTES, bytes, limit).text, bytes <= limit ? "within" : "over",
		gate ? "baseline's limit" : "limit", cost_spell(COST_BYTES, limit, bytes).text);

	for (guint i = 0; i < lines->len; i++) {
		const struct leaking_line *entry = &g_array_index(lines, struct leaking_line, i);
		const struct budget *function = entry->function;
		bool is_in_total =
			!has_tests || function->leaked_in_tests < function->costs.of[COST_BYTES];

		if ((grown ? g_hash_table_contains(grown, function) : bytes > limit) &&
		    ++errors <= MAX_ERRORS)
			line_fail(report, entry,
				  bytes > limit && is_in_total
					  ? total
					  : "its function leaks more than in the baseline",
				  outcomes);
	}
	if (!errors && bytes <= limit)
		g_string_assign(outcomes_pass(outcomes, subject)->headline, total);
	else if (!errors)
		g_string_assign(outcomes_fail(outcomes, subject, NULL)->headline, total);
	else if (errors > MAX_ERRORS)
		g_string_printf(outcomes_fail(outcomes, subject, NULL)->headline,
				"there are leaks on %s: `ustack report --top 0` lists all",
				COUNT_OF(errors - MAX_ERRORS, "more line"));
	budgets_deinit(&functions);
}

void gate_judge_leaks(const struct gate *gate, const struct report *report,
		      struct outcomes *outcomes)
{
	const struct baseline *baseline = gate->baseline;
	guint failures = outcomes->failures;
	uint64_t allowed;

	if (gate->max_leaked_bytes != GATE_NO_LIMIT)
		total_judge(report, "max-leaked", gate->max_leaked_bytes, NULL, outcomes);
	/* A new leak may be small, so there is no tolerance in percent. */
	if (baseline && baseline->leaked_bytes != COST_UNSET && outcomes->failures == failures &&
	    g_uint64_checked_add(&allowed, gate_scale(gate, report, baseline->leaked_bytes),
				 gate->tolerance_bytes))
		total_judge(report, "leaked", allowed, gate, outcomes);
}

void gate_write_leaks(FILE *out, const struct report *report)
{
	struct budgets functions;

	if (!report->leaks.has_census || report->leaks.gaps.items->len)
		return;
	budgets_init(&functions);
	g_array_unref(lines_collect(report, NULL, &functions));
	fputs("\n# With this line, a check needs a trace from `ustack record --leaks`.\n", out);
	fprintf(out, "leaked %" PRIu64 "\n", report_heap(report)->total.leaked_bytes);
	budgets_write(out, BUDGET_LEAK, &functions);
	budgets_deinit(&functions);
}
