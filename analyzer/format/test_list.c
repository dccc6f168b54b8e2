#include "analyzer/format/test_list.h"

#include "analyzer/base/printable.h"
#include "analyzer/format/text.h"

#define DEFAULT_TESTS 10

void test_list_print_text(FILE *out, const struct report *report,
			  const struct format_options *options)
{
	g_autoptr(GPtrArray) tests = g_ptr_array_new();
	g_auto(TextTable) table = text_table_make("rrrrl");
	enum measure measure = options->has_measure ? options->measure : MEASURE_ALLOCATIONS;
	guint count = MIN(report->tests.tests->len, text_top(options, DEFAULT_TESTS));

	for (guint i = 0; i < report->tests.tests->len; i++)
		g_ptr_array_add(tests, (void *)test_at(&report->tests, i));
	if (!tests->len)
		return;
	report_tests_rank(tests, measure);
	text_table_add(&table, "  allocations\tbytes\tpeak\tunfreed\ttest");
	for (guint i = 0; i < count; i++) {
		const struct report_test *test = tests->pdata[i];
		const struct figures *figures = &test->figures;
		g_autofree char *name = printable_dup(test->name);

		text_table_add(&table, "%s\t%s\t%s\t%s\t%s", COUNT(figures->allocations),
			       SIZE(figures->allocated_bytes), SIZE(figures->peak_bytes),
			       SIZE(figures->unfreed_bytes), name);
	}
	if (count < tests->len)
		text_table_add(&table, "  %s; --top 0 lists all",
			       COUNT_OF(tests->len - count, "more test"));
	fprintf(out, "\nTESTS: %s, without the framework's allocations and one-time set-up\n",
		COUNT(tests->len));
	text_table_print(&table, out);
}

void test_list_write_json(struct json_report *writer)
{
	const struct test_table *table = &writer->report->tests;
	struct json_writer *json = &writer->json;

	if (!table->tests->len)
		return;
	json_open(json, "tests", '[');
	for (guint i = 0; i < table->tests->len; i++) {
		const struct report_test *test = test_at(table, i);

		json_open(json, NULL, '{');
		json_string(json, "name", test->name);
		json_number(json, "runs", test->runs->len);
		json_summary(writer, &test->figures);
		json_close(json, '}');
	}
	json_close(json, ']');
}
