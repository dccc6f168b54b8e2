#include "analyzer/report/test_table.h"

#include <string.h>

#include "analyzer/base/printable.h"
#include "analyzer/base/spelling.h"

static void run_clear(void *item)
{
	g_array_unref(((struct report_run *)item)->parts);
}

static void test_clear(void *item)
{
	g_ptr_array_unref(((struct report_test *)item)->runs);
}

static struct report_run *run_at(const struct test_table *table, guint index)
{
	return &g_array_index(table->runs, struct report_run, index);
}

static void runs_collect(struct test_table *table, const struct tests *tests,
			 const struct site_table *heap)
{
	for (guint i = 0; i < tests->runs->len; i++) {
		struct report_run run = {
			.run = tests->runs->pdata[i],
			.parts = g_array_new(FALSE, FALSE, sizeof(struct test_part)),
		};

		g_array_append_val(table->runs, run);
	}
	for (guint cell = 0; cell < heap->ledger->cells->len; cell++) {
		uint32_t number = ledger_owner(heap->ledger, cell)->test;

		if (!number)
			continue;

		struct report_run *run = run_at(table, number - 1);
		struct test_share share = tests_share(tests, run->run, cell);
		struct test_part part = {site_at(heap, heap->site_of_cell[cell]),
					 site_table_cell_figures(heap, cell), share.live.count > 0};

		part.figures.peak_bytes = share.peak_bytes;
		figures_add(&run->figures, &part.figures);
		g_array_append_val(run->parts, part);
	}
}

static int run_compare(const void *left, const void *right)
{
	return strcmp((*(const struct report_run *const *)left)->run->name,
		      (*(const struct report_run *const *)right)->run->name);
}

static void tests_collect(struct test_table *table)
{
	g_autoptr(GPtrArray) sorted = g_ptr_array_new();
	struct report_test *test = NULL;

	for (guint i = 0; i < table->runs->len; i++)
		g_ptr_array_add(sorted, run_at(table, i));
	g_ptr_array_sort(sorted, run_compare);
	for (guint i = 0; i < sorted->len; i++) {
		struct report_run *run = sorted->pdata[i];

		if (!test || strcmp(test->name, run->run->name) != 0) {
			struct report_test fresh = {run->run->name, .runs = g_ptr_array_new()};

			g_array_append_val(table->tests, fresh);
			test = &g_array_index(table->tests, struct report_test,
					      table->tests->len - 1);
		}
		figures_raise(&test->figures, &run->figures);
		g_ptr_array_add(test->runs, run);
	}
}

static void marks_review(const struct tests *tests, struct warning_list *warnings)
{
	const struct test_run *first = NULL;
	guint count = 0;

	for (guint i = 0; i < tests->runs->len; i++) {
		const struct test_run *run = tests->runs->pdata[i];

		if (!run->has_ended && !count++)
			first = run;
	}
	if (first) {
		g_autofree char *name = printable_dup(first->name);

		warning_list_add(warnings, "unfinished-test",
				 "%s never ended, first '%s'\n"
				 "its process ended inside it, or ustack_test_end() was not called",
				 COUNT_OF(count, "test"), name);
	}
	if (tests->overlaps)
		warning_list_add(warnings, "overlapping-tests",
				 "%s began while another thread had one open\n"
				 "a test covers all threads of its process, so run one at a time "
				 "in each",
				 COUNT_OF(tests->overlaps, "test"));
}

void test_table_init(struct test_table *table, const struct tests *tests,
		     const struct site_table *heap, struct warning_list *warnings)
{
	table->runs = g_array_new(FALSE, FALSE, sizeof(struct report_run));
	table->tests = g_array_new(FALSE, FALSE, sizeof(struct report_test));
	g_array_set_clear_func(table->runs, run_clear);
	g_array_set_clear_func(table->tests, test_clear);
	if (!tests)
		return;
	runs_collect(table, tests, heap);
	tests_collect(table);
	marks_review(tests, warnings);
}

void test_table_deinit(struct test_table *table)
{
	g_array_unref(table->tests);
	g_array_unref(table->runs);
}

static int measure_compare(const void *left, const void *right, void *data)
{
	enum measure measure = *(const enum measure *)data;
	uint64_t a = measure_of(&(*(const struct report_test *const *)left)->figures, measure);
	uint64_t b = measure_of(&(*(const struct report_test *const *)right)->figures, measure);

	return (a < b) - (a > b);
}

void report_tests_rank(GPtrArray *tests, enum measure measure)
{
	g_ptr_array_sort_with_data(tests, measure_compare, &measure);
}
