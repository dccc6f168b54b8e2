#include "analyzer/compare/outcomes.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/base/printable.h"
#include "analyzer/format/text.h"

#define MAX_PRINTED_FAILURES 50
#define MAX_QUOTE_LENGTH 160

static void outcome_destroy(void *item)
{
	struct outcome *outcome = item;

	g_free(outcome->subject);
	g_string_free(outcome->headline, TRUE);
	g_string_free(outcome->details, TRUE);
	g_free(outcome);
}

void outcomes_deinit(struct outcomes *outcomes)
{
	g_clear_pointer(&outcomes->list, g_ptr_array_unref);
}

struct outcome *outcomes_pass(struct outcomes *outcomes, const char *subject)
{
	struct outcome *outcome = g_new(struct outcome, 1);

	*outcome = (struct outcome){printable_dup(subject), false, g_string_new(NULL),
				    g_string_new(NULL)};
	if (!outcomes->list)
		outcomes->list = g_ptr_array_new_with_free_func(outcome_destroy);
	g_ptr_array_add(outcomes->list, outcome);
	return outcome;
}

static void source_quote(GString *text, const struct frame *symbol)
{
	g_autofree char *source = NULL;

	if (!symbol->file || !symbol->line || !g_file_test(symbol->file, G_FILE_TEST_IS_REGULAR) ||
	    !g_file_get_contents(symbol->file, &source, NULL, NULL))
		return;

	char *line = source;

	for (uint32_t number = 1; line && number < symbol->line; number++)
		line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL;
	if (!line)
		return;
	line[MIN(strcspn(line, "\r\n"), MAX_QUOTE_LENGTH)] = '\0';
	g_string_append_printf(text, "%5" PRIu32 " | ", symbol->line);
	printable_append(text, g_strstrip(g_strdelimit(line, "\t", ' ')));
	g_string_append_c(text, '\n');
}

struct outcome *outcomes_fail(struct outcomes *outcomes, const char *subject,
			      const struct report_frame *frame)
{
	struct outcome *outcome = outcomes_pass(outcomes, subject);

	outcome->has_failed = true;
	outcomes->failures++;
	if (frame) {
		text_append_source(outcome->headline, frame);
		source_quote(outcome->details, &frame->symbol);
	}
	g_string_append(outcome->headline, frame ? ": error: " : "error: ");
	return outcome;
}

void outcome_note(struct outcome *outcome, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_string_append(outcome->details, "      | ");
	g_string_append_vprintf(outcome->details, format, arguments);
	g_string_append_c(outcome->details, '\n');
	va_end(arguments);
}

void outcomes_print(const struct outcomes *outcomes, const struct warning_list *gaps, FILE *out)
{
	guint printed = 0;

	if (gaps->items->len) {
		text_print_warnings(out, "no verdict", gaps);
		return;
	}
	for (guint i = 0; i < outcomes->list->len; i++) {
		const struct outcome *outcome = outcomes->list->pdata[i];

		if (!outcome->has_failed && outcome->headline->len)
			fprintf(out, "ok    %s\n", outcome->headline->str);
		else if (outcome->has_failed && ++printed <= MAX_PRINTED_FAILURES)
			fprintf(out, "%s\n%s", outcome->headline->str, outcome->details->str);
	}
	if (printed > MAX_PRINTED_FAILURES)
		fprintf(out, "and %s; --junit lists them all\n",
			COUNT_OF(printed - MAX_PRINTED_FAILURES, "more error"));
	if (outcomes->failures)
		fprintf(out, "FAILED: %s\n", COUNT_OF(outcomes->failures, "error"));
	else
		fputs("PASSED\n", out);
}

/* @outcome is "failure", "error", or NULL for a pass. The texts are valid UTF-8. */
static void test_case_write(FILE *out, const char *name, const char *outcome, const char *headline,
			    const char *details)
{
	g_autofree char *start =
		g_markup_printf_escaped("  <testcase classname=\"ustack\" name=\"%s\"", name);
	g_autofree char *body =
		outcome ? g_markup_printf_escaped(
				  ">\n    <%s message=\"%s\">%s\n%s</%s>\n  </testcase>\n", outcome,
				  headline, headline, details, outcome)
			: g_strdup("/>\n");

	fprintf(out, "%s%s", start, body);
}

void outcomes_write_junit(const struct outcomes *outcomes, const struct warning_list *gaps,
			  FILE *out)
{
	guint errors = gaps->items->len;
	guint count = errors ? 0 : outcomes->list->len;

	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<testsuite name=\"ustack check\" tests=\"%u\" failures=\"%u\" errors=\"%u\">\n",
		errors + count, errors ? 0 : outcomes->failures, errors);
	for (guint i = 0; i < errors; i++) {
		const struct warning *gap = warning_list_at(gaps, i);
		g_autoptr(GString) message = g_string_new(NULL);

		printable_append_lines(message, gap->message, "");

		g_auto(GStrv) parts = g_strsplit(message->str, "\n", 2);

		test_case_write(out, gap->kind, "error", parts[0] ?: "",
				parts[0] && parts[1] ? parts[1] : "");
	}
	for (guint i = 0; i < count; i++) {
		const struct outcome *outcome = outcomes->list->pdata[i];

		test_case_write(out, outcome->subject, outcome->has_failed ? "failure" : NULL,
				outcome->headline->str, outcome->details->str);
	}
	fputs("</testsuite>\n", out);
}
