#include <inttypes.h>
#include <string.h>

#include "analyzer/base/printable.h"
#include "analyzer/compare/verdict_format.h"

/* What would end a command's message, and what would end one of its properties. */
#define MESSAGE_ESCAPES "%\r\n"
#define PROPERTY_ESCAPES MESSAGE_ESCAPES ":,"

static void escaped_write(FILE *out, const char *text, const char *escapes)
{
	for (; *text; text++) {
		if (strchr(escapes, *text))
			fprintf(out, "%%%02X", *text);
		else
			fputc(*text, out);
	}
}

/* An annotation shows beside the code only if its path is from the top of the repository. */
static void place_write(FILE *out, const struct frame *symbol)
{
	g_autofree char *folder = g_get_current_dir();
	g_autofree char *top = g_canonicalize_filename(g_getenv("GITHUB_WORKSPACE") ?: ".", folder);
	g_autofree char *file = g_canonicalize_filename(symbol->file, folder);
	bool is_inside = g_str_has_prefix(file, top) && file[strlen(top)] == '/';
	g_autofree char *shown = printable_dup(is_inside ? file + strlen(top) + 1 : file);

	fputs("file=", out);
	escaped_write(out, shown, PROPERTY_ESCAPES);
	if (symbol->line)
		fprintf(out, ",line=%" PRIu32, symbol->line);
	fputc(',', out);
}

static void outcome_print(const struct outcome *outcome, const char *text, FILE *out)
{
	fputs(outcome->kind == OUTCOME_FAILURE ? "::error " : "::notice ", out);
	if (outcome->frame && outcome->frame->symbol.file)
		place_write(out, &outcome->frame->symbol);
	fputs("title=ustack check::", out);
	escaped_write(out, text, MESSAGE_ESCAPES);
	fputc('\n', out);
}

void verdict_write_github(const struct outcomes *outcomes, const struct warning_list *gaps,
			  FILE *out)
{
	for (guint i = 0; i < gaps->items->len; i++) {
		g_autoptr(GString) text = g_string_new("no verdict: ");

		printable_append_lines(text, warning_list_at(gaps, i)->message, "");
		fputs("::error title=ustack check::", out);
		escaped_write(out, text->str, MESSAGE_ESCAPES);
		fputc('\n', out);
	}
	if (!gaps->items->len)
		verdict_print_log(outcomes, outcome_print, out);
}
