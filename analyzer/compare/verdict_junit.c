#include "analyzer/base/printable.h"
#include "analyzer/compare/verdict_format.h"

struct test_suite {
	GString *cases;
	guint count;
	guint failures;
};

/* @outcome is "failure", "error", or NULL for a pass. The texts are printable. */
static void test_case_add(struct test_suite *suite, const char *name, const char *outcome,
			  const char *headline, const char *details)
{
	g_autofree char *start =
		g_markup_printf_escaped("  <testcase classname=\"ustack\" name=\"%s\"", name);
	g_autofree char *body =
		outcome ? g_markup_printf_escaped(
				  ">\n    <%s message=\"%s\">%s\n%s</%s>\n  </testcase>\n", outcome,
				  headline, headline, details, outcome)
			: g_strdup("/>\n");

	g_string_append_printf(suite->cases, "%s%s", start, body);
	suite->count++;
}

static void gap_add(struct test_suite *suite, const struct warning *gap)
{
	g_autoptr(GString) message = g_string_new(NULL);

	printable_append_lines(message, gap->message, "");

	g_auto(GStrv) parts = g_strsplit(message->str, "\n", 2);

	test_case_add(suite, gap->kind, "error", parts[0] ?: "",
		      parts[0] && parts[1] ? parts[1] : "");
}

/* One that is being put together. Both texts are empty for a pass. */
struct test_case {
	const char *name;
	GString *headline;
	GString *details;
};

static struct test_case *case_append(GPtrArray *cases, const char *name)
{
	struct test_case fresh = {name, g_string_new(NULL), g_string_new(NULL)};

	g_ptr_array_add(cases, g_memdup2(&fresh, sizeof(fresh)));
	return cases->pdata[cases->len - 1];
}

static void case_destroy(void *data)
{
	struct test_case *test = data;

	g_string_free(test->headline, TRUE);
	g_string_free(test->details, TRUE);
	g_free(test);
}

/* Takes @count of the rows from @first on. A second failure goes below the first. */
static void case_take(struct test_case *test, const struct outcome *outcome, guint first,
		      guint count)
{
	if (outcome->kind != OUTCOME_FAILURE)
		return;
	if (test->headline->len) {
		verdict_append_headline(test->details, outcome);
		g_string_append_c(test->details, '\n');
	} else {
		verdict_append_headline(test->headline, outcome);
	}
	verdict_append_details(test->details, outcome, first, count);
}

/* A test of the program's is one case, since readers drop a second one of the same name. */
static void outcomes_add(struct test_suite *suite, const struct outcomes *outcomes)
{
	g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func(case_destroy);
	g_autoptr(GHashTable) tests = g_hash_table_new(g_str_hash, g_str_equal);

	for (guint i = 0; i < outcomes->list->len; i++) {
		const struct outcome *outcome = outcomes->list->pdata[i];

		if (outcome->subject)
			case_take(case_append(cases, outcome->subject), outcome, 0, G_MAXUINT);
		for (guint row = 0; !outcome->subject && row < outcome->rows->len; row++) {
			char *name = outcome_row_at(outcome, row)->name;

			if (!g_hash_table_contains(tests, name))
				g_hash_table_insert(tests, name, case_append(cases, name));
			case_take(g_hash_table_lookup(tests, name), outcome, row, 1);
		}
	}
	for (guint i = 0; i < cases->len; i++) {
		const struct test_case *test = cases->pdata[i];

		suite->failures += test->headline->len > 0;
		test_case_add(suite, test->name, test->headline->len ? "failure" : NULL,
			      test->headline->str, test->details->str);
	}
}

void verdict_write_junit(const struct outcomes *outcomes, const struct warning_list *gaps,
			 FILE *out)
{
	g_autoptr(GString) cases = g_string_new(NULL);
	struct test_suite suite = {.cases = cases};
	guint errors = gaps->items->len;

	for (guint i = 0; i < errors; i++)
		gap_add(&suite, warning_list_at(gaps, i));
	if (!errors)
		outcomes_add(&suite, outcomes);
	/* The two characters that are text to GLib but not to XML. */
	g_string_replace(cases, "\xef\xbf\xbe", "\\ufffe", 0);
	g_string_replace(cases, "\xef\xbf\xbf", "\\uffff", 0);
	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<testsuite name=\"ustack check\" tests=\"%u\" failures=\"%u\" errors=\"%u\">\n"
		"%s</testsuite>\n",
		suite.count, suite.failures, errors, cases->str);
}
