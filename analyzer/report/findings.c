#include "analyzer/report/findings.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/report/text.h"
#include "analyzer/trace/printable.h"

#define MAX_PRINTED_FAILURES 50
#define MAX_QUOTE_LENGTH 160

static void finding_destroy(void *item)
{
	struct finding *finding = item;

	g_free(finding->subject);
	g_string_free(finding->headline, TRUE);
	g_string_free(finding->details, TRUE);
	g_free(finding);
}

void findings_deinit(struct findings *findings)
{
	g_clear_pointer(&findings->list, g_ptr_array_unref);
}

struct finding *findings_pass(struct findings *findings, const char *subject)
{
	struct finding *finding = g_new(struct finding, 1);

	*finding = (struct finding){printable_dup(subject), false, g_string_new(NULL),
				    g_string_new(NULL)};
	if (!findings->list)
		findings->list = g_ptr_array_new_with_free_func(finding_destroy);
	g_ptr_array_add(findings->list, finding);
	return finding;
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

struct finding *findings_fail(struct findings *findings, const char *subject,
			      const struct report_frame *frame)
{
	struct finding *finding = findings_pass(findings, subject);

	finding->has_failed = true;
	findings->failures++;
	if (frame) {
		text_append_source(finding->headline, frame);
		source_quote(finding->details, &frame->symbol);
	}
	g_string_append(finding->headline, frame ? ": error: " : "error: ");
	return finding;
}

void finding_note(struct finding *finding, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_string_append(finding->details, "      | ");
	g_string_append_vprintf(finding->details, format, arguments);
	g_string_append_c(finding->details, '\n');
	va_end(arguments);
}

void findings_print(const struct findings *findings, const struct warning_list *gaps, FILE *out)
{
	guint printed = 0;

	if (gaps->items->len) {
		text_print_warnings(out, "no verdict", gaps);
		return;
	}
	for (guint i = 0; i < findings->list->len; i++) {
		const struct finding *finding = findings->list->pdata[i];

		if (!finding->has_failed && finding->headline->len)
			fprintf(out, "ok    %s\n", finding->headline->str);
		else if (finding->has_failed && ++printed <= MAX_PRINTED_FAILURES)
			fprintf(out, "%s\n%s", finding->headline->str, finding->details->str);
	}
	if (printed > MAX_PRINTED_FAILURES)
		fprintf(out, "and %s; --junit lists them all\n",
			COUNT_OF(printed - MAX_PRINTED_FAILURES, "more error"));
	if (findings->failures)
		fprintf(out, "FAILED: %s\n", COUNT_OF(findings->failures, "error"));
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

void findings_write_junit(const struct findings *findings, const struct warning_list *gaps,
			  FILE *out)
{
	guint errors = gaps->items->len;
	guint count = errors ? 0 : findings->list->len;

	fprintf(out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<testsuite name=\"ustack check\" tests=\"%u\" failures=\"%u\" errors=\"%u\">\n",
		errors + count, errors ? 0 : findings->failures, errors);
	for (guint i = 0; i < errors; i++) {
		const struct warning *gap = warning_list_at(gaps, i);
		g_autoptr(GString) message = g_string_new(NULL);

		printable_append_lines(message, gap->message, "");

		g_auto(GStrv) parts = g_strsplit(message->str, "\n", 2);

		test_case_write(out, gap->kind, "error", parts[0] ?: "",
				parts[0] && parts[1] ? parts[1] : "");
	}
	for (guint i = 0; i < count; i++) {
		const struct finding *finding = findings->list->pdata[i];

		test_case_write(out, finding->subject, finding->has_failed ? "failure" : NULL,
				finding->headline->str, finding->details->str);
	}
	fputs("</testsuite>\n", out);
}
