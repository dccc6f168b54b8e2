/* A summary for a pull request. Names stand in code spans, where nothing is markup or a mention. */
#include <string.h>

#include "analyzer/base/printable.h"
#include "analyzer/compare/verdict_format.h"
#include "analyzer/format/text.h"

static void prose_write(FILE *out, const char *text)
{
	for (; *text; text++)
		fprintf(out, "%s%c", strchr("\\`*_[]<>&#|~$@!", *text) ? "\\" : "", *text);
}

static void code_write(FILE *out, const char *text)
{
	size_t longest = 0;

	for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
		longest = MAX(longest, strspn(at, "`"));

	g_autofree char *fence = g_strnfill(longest + 1, '`');
	/* One space on each side is dropped again. */
	const char *space = longest || !*text || *text == ' ' ? " " : "";

	fprintf(out, "%s%s%s%s%s", fence, space, text, space, fence);
}

static void item_write(FILE *out, const char *text)
{
	fputs("- ", out);
	code_write(out, text);
}

static void outcome_write(FILE *out, const struct outcome *outcome)
{
	g_autofree char *quote = outcome_quote(outcome);

	fputs(outcome->kind == OUTCOME_FAILURE ? "\n**Error**" : "\n**Note**", out);
	if (outcome->frame) {
		g_autoptr(GString) place = g_string_new(NULL);

		text_append_source(place, outcome->frame);
		fputs(" at ", out);
		code_write(out, place->str);
	}
	fputs(": ", out);
	prose_write(out, outcome->headline->str);
	fputc('\n', out);
	if (quote || outcome->notes->len)
		fputc('\n', out);
	if (quote)
		fprintf(out, "    %s\n", quote);
	for (guint i = 0; i < outcome->notes->len; i++)
		fprintf(out, "    | %s\n", (char *)outcome->notes->pdata[i]);
	if (outcome->rows->len)
		fputc('\n', out);
	for (guint i = 0; i < MIN(outcome->rows->len, VERDICT_MAX_ROWS); i++) {
		item_write(out, outcome_row_at(outcome, i)->name);
		fprintf(out, ": %s\n", outcome_row_at(outcome, i)->detail);
	}
	if (outcome->rows->len > VERDICT_MAX_ROWS)
		fprintf(out, "- and %s more\n", COUNT(outcome->rows->len - VERDICT_MAX_ROWS));
}

static void gaps_write(FILE *out, const struct warning_list *gaps)
{
	fputs("### Heap check: no verdict\n", out);
	for (guint i = 0; i < gaps->items->len; i++) {
		g_autoptr(GString) text = g_string_new(NULL);

		printable_append_lines(text, warning_list_at(gaps, i)->message, "      ");
		fprintf(out, "\n    %s\n", text->str);
	}
}

void verdict_write_markdown(const struct outcomes *outcomes, const struct warning_list *gaps,
			    FILE *out)
{
	guint written = 0;

	if (gaps->items->len) {
		gaps_write(out, gaps);
		return;
	}
	if (outcomes->failures)
		fprintf(out, "### Heap check: failed, with %s\n",
			COUNT_OF(outcomes->failures, "error"));
	else
		fputs("### Heap check: passed\n", out);
	for (guint i = 0; i < outcomes->list->len; i++) {
		const struct outcome *outcome = outcomes->list->pdata[i];

		if (outcome->kind == OUTCOME_NOTE ||
		    (outcome->kind == OUTCOME_FAILURE && ++written <= VERDICT_MAX_FAILURES)) {
			outcome_write(out, outcome);
		} else if (outcome->kind == OUTCOME_PASS && outcome->headline->len) {
			fputs("\n**OK**: ", out);
			prose_write(out, outcome->headline->str);
			fputc('\n', out);
		}
	}
	if (written > VERDICT_MAX_FAILURES)
		fprintf(out, "\nAnd %s.\n", COUNT_OF(written - VERDICT_MAX_FAILURES, "more error"));
}
