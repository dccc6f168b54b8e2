#include <inttypes.h>
#include <string.h>

#include "analyzer/compare/verdict_format.h"
#include "analyzer/format/text.h"

#define MARGIN "      | "

void verdict_append_headline(GString *text, const struct outcome *outcome)
{
	if (outcome->frame) {
		text_append_source(text, outcome->frame);
		g_string_append(text, ": ");
	}
	g_string_append_printf(text, "%s: %s", outcome->kind == OUTCOME_FAILURE ? "error" : "note",
			       outcome->headline->str);
}

void verdict_append_details(GString *text, const struct outcome *outcome, guint first, guint count)
{
	g_autofree char *quote = outcome_quote(outcome);
	guint end = first + MIN(count, outcome->rows->len - first);
	int width = 0;

	if (quote)
		g_string_append_printf(text, "%5" PRIu32 " | %s\n", outcome->frame->symbol.line,
				       quote);
	for (guint i = 0; i < outcome->notes->len; i++)
		g_string_append_printf(text, MARGIN "%s\n", (char *)outcome->notes->pdata[i]);
	for (guint i = first; i < end; i++)
		width = MAX(width, (int)strlen(outcome_row_at(outcome, i)->detail));
	for (guint i = first; i < end; i++)
		g_string_append_printf(text, MARGIN "  %-*s  %s\n", width,
				       outcome_row_at(outcome, i)->detail,
				       outcome_row_at(outcome, i)->name);
}

void verdict_print_log(const struct outcomes *outcomes,
		       void (*print)(const struct outcome *outcome, const char *text, FILE *out),
		       FILE *out)
{
	guint printed = 0;

	for (guint i = 0; i < outcomes->list->len; i++) {
		const struct outcome *outcome = outcomes->list->pdata[i];
		g_autoptr(GString) text = g_string_new(NULL);

		if (outcome->kind == OUTCOME_PASS && outcome->headline->len)
			fprintf(out, "ok    %s\n", outcome->headline->str);
		if (outcome->kind == OUTCOME_PASS ||
		    (outcome->kind == OUTCOME_FAILURE && ++printed > VERDICT_MAX_FAILURES))
			continue;
		verdict_append_headline(text, outcome);
		verdict_append_details(g_string_append_c(text, '\n'), outcome, 0, VERDICT_MAX_ROWS);
		if (outcome->rows->len > VERDICT_MAX_ROWS)
			g_string_append_printf(text, MARGIN "  and %s more\n",
					       COUNT(outcome->rows->len - VERDICT_MAX_ROWS));
		print(outcome, g_strchomp(text->str), out);
	}
	if (printed > VERDICT_MAX_FAILURES)
		fprintf(out, "and %s; --junit lists them all\n",
			COUNT_OF(printed - VERDICT_MAX_FAILURES, "more error"));
	if (outcomes->failures)
		fprintf(out, "FAILED: %s\n", COUNT_OF(outcomes->failures, "error"));
	else
		fputs("PASSED\n", out);
}

static void outcome_print(G_GNUC_UNUSED const struct outcome *outcome, const char *text, FILE *out)
{
	fprintf(out, "%s\n", text);
}

void verdict_write_text(const struct outcomes *outcomes, const struct warning_list *gaps, FILE *out)
{
	if (gaps->items->len)
		text_print_warnings(out, "no verdict", gaps);
	else
		verdict_print_log(outcomes, outcome_print, out);
}
