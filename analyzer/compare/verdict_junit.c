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

/* Adds the case @name, with @count of the rows from @first on. */
static void outcome_add(struct test_suite *suite, const struct outcome *outcome, const char *name,
			guint first, guint count)
{
	g_autoptr(GString) headline = g_string_new(NULL);
	g_autoptr(GString) details = g_string_new(NULL);
	bool has_failed = outcome->kind == OUTCOME_FAILURE;

	if (has_failed) {
		verdict_append_headline(headline, outcome);
		verdict_append_details(details, outcome, first, count);
		suite->failures++;
	}
	test_case_add(suite, name, has_failed ? "failure" : NULL, headline->str, details->str);
}

void verdict_write_junit(const struct outcomes *outcomes, const struct warning_list *gaps,
			 FILE *out)
{
	g_autoptr(GString) cases = g_string_new(NULL);
	struct test_suite suite = {.cases = cases};
	guint errors = gaps->items->len;

	for (guint i = 0; i < errors; i++)
		gap_add(&suite, warning_list_at(gaps, i));
	for (guint i = 0; !errors && i < outcomes->list->len; i++) {
		const struct outcome *outcome = outcomes->list->pdata[i];

		if (outcome->subject)
			outcome_add(&suite, outcome, outcome->subject, 0, G_MAXUINT);
		for (guint row = 0; !outcome->subject && row < outcome->rows->len; row++)
			outcome_add(&suite, outcome, outcome_row_at(outcome, row)->name, row, 1);
	}
	/* The two characters that are text to GLib but not to XML. */
	g_string_replace(cases, "\xef\xbf\xbe", "\\ufffe", 0);
	g_string_replace(cases, "\xef\xbf\xbf", "\\uffff", 0);
	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<testsuite name=\"ustack check\" tests=\"%u\" failures=\"%u\" errors=\"%u\">\n"
		"%s</testsuite>\n",
		suite.count, suite.failures, errors, cases->str);
}
