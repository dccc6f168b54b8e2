#include "analyzer/format/text_windows.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/format/text.h"

#define MAX_THROUGH 3

char *text_window_noun(const struct windows *windows)
{
	static const char *const nouns[] = {"cycle",     "frame", "request", "tick",     "step",
					    "iteration", "job",   "task",    "callback", NULL};
	const char *name = windows->label ?: windows->begin_event;
	g_auto(GStrv) words = g_strsplit_set(strchr(name, ':') ?: name, ":_- ", -1);

	if (g_str_has_prefix(name, "syscall_entry_"))
		return g_strdup("call");
	for (char **word = words; *word; word++)
		if (g_strv_contains(nouns, *word))
			return g_strdup(*word);
	return g_strdup("window");
}

static void throughs_append(GString *text, const struct window_text *context,
			    const struct window_line *line)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

	if (!line->sites->len)
		text_append_through(text, &line->blame, WIRE_OP_FREE);
	for (guint i = 0; i < line->sites->len && names->len < MAX_THROUGH; i++) {
		const struct site *site = line->sites->pdata[i];
		struct blame blame = resolver_blame(context->report->resolver, site->stack);
		g_autoptr(GString) name = g_string_new(NULL);

		text_append_through(name, &blame, site->op_type);
		if (g_ptr_array_find_with_equal_func(names, name->str, g_str_equal, NULL))
			continue;
		g_string_append_printf(text, "%s%s", names->len ? ", " : "", name->str);
		g_ptr_array_add(names, g_strdup(name->str));
	}
}

/* Appends the line's caller, where the table has that line more than once. */
static void caller_append(GString *text, const GArray *lines, const struct window_line *line)
{
	struct blame blame = line->blame;
	guint twins = 0;

	for (guint i = 0; blame.line && twins < 2 && i < lines->len; i++) {
		const struct report_frame *other =
			g_array_index(lines, struct window_line, i).blame.line;

		twins += other && other->line_id == blame.line->line_id;
	}

	const struct report_frame *caller = twins > 1 ? blame_next_other_function(&blame) : NULL;

	if (caller) {
		g_string_append(text, " <- ");
		text_append_caller(text, caller);
	}
}

void text_append_window_line(GString *text, const GArray *lines, const struct window_line *line)
{
	text_append_place(text, line->blame.line);
	g_string_append_c(text, '\t');
	if (line->blame.line && line->blame.line->name)
		text_append_function(text, line->blame.line, 1);
	caller_append(text, lines, line);
}

static void when_append(GString *text, const struct window_text *context,
			const struct window_line *line)
{
	const struct window_spread *spread = line->spread;

	if (line->kind == LINE_IN_EVERY_WINDOW) {
		g_string_append(text, COUNT(spread->min));
		if (spread->max > spread->min)
			g_string_append_printf(text, " to %s", COUNT(spread->max));
		g_string_append_printf(text, " a %s", context->noun);
	} else if (spread->windows == context->windows->count && spread->windows > 1) {
		g_string_append_printf(text, "every %s", context->noun);
	} else if (spread->windows > WINDOW_EXAMPLES) {
		g_string_append(text, COUNT_OF(spread->windows, context->noun));
	} else {
		g_string_append_printf(text, "%s%s", context->noun, spread->windows > 1 ? "s" : "");
		for (uint64_t i = 0; i < spread->windows; i++)
			g_string_append_printf(
				text, "%s%" PRId64, i ? ", " : " ",
				windows_number(context->windows, spread->examples[i]));
	}
}

static void remark_append(GString *text, const struct window_line *line)
{
	uint64_t unfreed = line->figures.unfreed_blocks;
	bool is_uncertain = false;

	for (guint i = 0; i < line->sites->len; i++)
		is_uncertain |= ((const struct site *)line->sites->pdata[i])->is_unfreed_uncertain;
	if (unfreed)
		g_string_append_printf(text, "  [%s %s]",
				       unfreed < line->figures.allocations ? COUNT(unfreed) : "all",
				       is_uncertain ? "not seen freed" : "never freed");
	else if (!line->sites->len && line->use->outside_frees * 2 > line->spread->total)
		g_string_append(text, "  [allocated outside]");
}

static void row_add(struct text_table *table, const struct window_text *context,
		    const GArray *lines, const struct window_line *line)
{
	g_autoptr(GString) text = g_string_new(NULL);

	text_append_window_line(text, lines, line);
	g_string_append_printf(text, "\t%s\t%s\t", COUNT(line->spread->total),
			       line->sites->len ? SIZE(line->use->bytes) : "");
	when_append(text, context, line);
	g_string_append_c(text, '\t');
	throughs_append(text, context, line);
	remark_append(text, line);
	text_table_add(table, "%s", text->str);
}

static void heading_add(struct text_table *table, const struct window_text *context,
			enum window_line_kind kind)
{
	g_autofree char *noun = g_ascii_strup(context->noun, -1);

	text_table_add(table, "%s", "");
	if (kind == LINE_ONLY_FREES)
		text_table_add(table, "FREES ONLY\t\tfrees\t\twhen\tthrough");
	else
		text_table_add(table, "%s%s\t\tcount\tbytes\twhen\tthrough",
			       kind == LINE_IN_EVERY_WINDOW ? "EVERY " : "SOMETIMES",
			       kind == LINE_IN_EVERY_WINDOW ? noun : "");
}

static void stacks_print(const struct window_text *context, const GArray *lines)
{
	for (guint i = 0; i < lines->len; i++) {
		const struct window_line *line = &g_array_index(lines, struct window_line, i);
		g_autoptr(GString) place = g_string_new(NULL);

		text_append_place(place, line->blame.line);
		if (!line->sites->len && line->blame.line) {
			fprintf(context->out, "\n%s frees, for example from\n", place->str);
			text_print_stack(context->out, context->report->resolver, line->stack, 2);
		}
		for (guint at = 0; at < line->sites->len; at++) {
			const struct site *site = line->sites->pdata[at];

			fprintf(context->out, "\n%s makes %s from\n", place->str,
				COUNT_OF(site_figures(site).allocations, "allocation"));
			text_print_stack(context->out, context->report->resolver, site->stack, 2);
		}
	}
}

void text_print_windows(FILE *out, const struct report *report,
			const struct format_options *options)
{
	const struct windows *windows = report->profile->windows;
	g_autofree char *noun = text_window_noun(windows);
	const struct window_text context = {out, report, windows, noun};
	g_autoptr(GArray) lines = window_lines_collect(report);
	g_auto(TextTable) table = text_table_make("llrrll");
	uint64_t stackless_frees = 0;

	for (guint i = 0; i < lines->len; i++) {
		const struct window_line *line = &g_array_index(lines, struct window_line, i);

		if (!line->sites->len && !line->blame.line) {
			stackless_frees += line->spread->total;
			continue;
		}
		if (!i || line[-1].kind != line->kind)
			heading_add(&table, &context, line->kind);
		row_add(&table, &context, lines, line);
	}
	text_table_print(&table, out);
	if (stackless_frees)
		fprintf(out, "\nTo see the lines of %s, record with --free-stacks.\n",
			COUNT_OF(stackless_frees, "free"));
	if (options->stacks)
		stacks_print(&context, lines);
}
