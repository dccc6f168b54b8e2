#include "analyzer/compare/baseline_writer.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/compare/gate_leaks.h"
#include "analyzer/compare/suite.h"

static void settings_write(FILE *out, const struct scope *scope)
{
	for (int key = 0; key < SCOPE_KEY_COUNT; key++)
		for (char **value = scope->values[key]; value && *value; value++)
			if (baseline_keeps_setting(key, *value))
				fprintf(out, "%s %s\n", baseline_setting_name(key), *value);
	if (!scope->values[SCOPE_BLAME])
		fputs("blame auto\n", out);
}

static int path_compare(const void *left, const void *right)
{
	return strcmp((*(struct call_path *const *)left)->key,
		      (*(struct call_path *const *)right)->key);
}

static void path_write(FILE *out, const struct call_path *path, bool has_windows)
{
	const struct figures *figures = &path->figures;
	const struct costs costs = costs_of(figures);

	fprintf(out, "path %s  allocations=%" PRIu64 " bytes=%" PRIu64, path->key,
		figures->allocations, figures->allocated_bytes);
	if (has_windows)
		fprintf(out, " window-allocations=%" PRIu64 " window-bytes=%" PRIu64,
			path->window_allocations, path->window_bytes);
	if (costs.of[COST_UNFREED_BLOCKS])
		fprintf(out, " unfreed=%" PRIu64 " unfreed-blocks=%" PRIu64, costs.of[COST_UNFREED],
			costs.of[COST_UNFREED_BLOCKS]);
	fputc('\n', out);
}

static void program_write(FILE *out, const struct report *report, const struct call_paths *paths)
{
	const struct windows *windows = report->profile->windows;
	const struct costs totals = costs_of(&report_heap(report)->total);
	g_autoptr(GPtrArray) sorted = g_ptr_array_new();

	fputc('\n', out);
	if (windows)
		fprintf(out, "windows %" PRIu64 "\n", windows->count);
	for (enum cost cost = COST_PEAK; cost < COST_COUNT; cost++)
		fprintf(out, "%s %" PRIu64 "\n", cost_name(cost), totals.of[cost]);
	fputc('\n', out);

	g_ptr_array_extend(sorted, paths->list, NULL, NULL);
	g_ptr_array_sort(sorted, path_compare);
	for (guint i = 0; i < sorted->len; i++)
		if (((const struct call_path *)sorted->pdata[i])->figures.allocations)
			path_write(out, sorted->pdata[i], windows != NULL);
}

static bool test_has_threads(const struct report_test *test)
{
	for (guint i = 0; i < test->runs->len; i++)
		if (((const struct report_run *)test->runs->pdata[i])->run->has_threads)
			return true;
	return false;
}

static void suite_write(FILE *out, const struct report *report)
{
	g_autoptr(Suite) suite = suite_create(report, NULL);
	const struct budgets *tests = &suite->budgets[BUDGET_TEST];

	/* Such a peak depends on timing. */
	for (guint i = 0; i < tests->list->len; i++)
		if (test_has_threads(test_at(&report->tests, i)))
			((struct budget *)tests->list->pdata[i])->costs.of[COST_PEAK] = COST_UNSET;
	fputc('\n', out);
	budgets_write(out, BUDGET_TEST, tests);
	if (suite->budgets[BUDGET_ONCE].list->len)
		fputs("\n# Kept beyond the test that allocated it, which may be any test.\n", out);
	budgets_write(out, BUDGET_ONCE, &suite->budgets[BUDGET_ONCE]);
	fputs("\n# Each function's share of all tests. It only helps to find the line to blame.\n",
	      out);
	budgets_write(out, BUDGET_FUNCTION, &suite->budgets[BUDGET_FUNCTION]);
}

void baseline_write(FILE *out, const struct report *report, const struct call_paths *paths,
		    const struct scope *scope)
{
	fputs("# What `ustack check --baseline` allows. `ustack baseline` writes it anew.\n", out);
	fprintf(out, BASELINE_MAGIC " %d\n", BASELINE_VERSION);
	settings_write(out, scope);
	if (report->tests.tests->len)
		suite_write(out, report);
	else
		program_write(out, report, paths);
	gate_write_leaks(out, report);
}
