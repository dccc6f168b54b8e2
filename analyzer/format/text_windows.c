/* The text report of windows: a table of every line that allocates or frees in them. */
#include <inttypes.h>
#include <string.h>

#include "analyzer/base/printable.h"
#include "analyzer/format/text.h"
#include "analyzer/report/window_lines.h"

#define MAX_THROUGH 3
#define DEFAULT_SLOW_LINES 5
#define MAX_WAITS 3

struct window_text {
	FILE *out;
	const struct report *report;
	const struct windows *windows;
	const struct format_options *options;
	const char *noun;
};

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

/* Appends a row's first two cells: the line and its function. */
static void line_append(GString *text, const struct window_line *line)
{
	text_append_place(text, line->blame.line);
	g_string_append_c(text, '\t');
	if (line->blame.line && line->blame.line->name)
		text_append_function(text, line->blame.line, 1);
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

	line_append(text, line);
	caller_append(text, lines, line);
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
				COUNT_OF(site->figures.allocations, "allocation"));
			text_print_stack(context->out, context->report->resolver, site->stack, 2);
		}
	}
}

void text_print_windows(FILE *out, const struct report *report,
			const struct format_options *options)
{
	const struct windows *windows = report->profile->windows;
	g_autofree char *noun = text_window_noun(windows);
	const struct window_text context = {out, report, windows, options, noun};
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

static int use_compare(const void *left, const void *right)
{
	const struct window_use *a = left;
	const struct window_use *b = right;

	return (a->allocations + a->frees < b->allocations + b->frees) -
	       (a->allocations + a->frees > b->allocations + b->frees);
}

/* Whether a line did more in this window than it does in most. */
static bool use_is_unusual(const struct windows *windows, const struct window_use *use)
{
	const struct window_group *group =
		&g_array_index(windows->groups, struct window_group, use->group);
	double count = (double)windows->count;

	return (double)use->allocations > 1.5 * (double)group->allocations.total / count ||
	       (double)use->frees > 1.5 * (double)group->frees.total / count ||
	       (double)use->bytes > 1.5 * (double)group->bytes / count;
}

static const struct window_line *line_of_group(const GArray *lines, uint32_t group)
{
	for (guint i = 0; i < lines->len; i++)
		if (g_array_index(lines, struct window_line, i).group == group)
			return &g_array_index(lines, struct window_line, i);
	return NULL;
}

static void unusual_lines_print(const struct window_text *context, const GArray *lines,
				const struct window *window)
{
	g_autoptr(GArray) uses = g_array_copy(window->uses);
	g_auto(TextTable) table = text_table_make("llll");
	guint count = 0;

	g_array_sort(uses, use_compare);
	for (guint i = 0; i < uses->len; i++) {
		const struct window_use *use = &g_array_index(uses, struct window_use, i);
		const struct window_line *line = line_of_group(lines, use->group);

		if (!line || !use_is_unusual(context->windows, use) || ++count > DEFAULT_SLOW_LINES)
			continue;

		g_autoptr(GString) text = g_string_new("    ");

		line_append(text, line);
		caller_append(text, lines, line);
		if (use->allocations)
			text_table_add(&table, "%s\t%s, %s", text->str,
				       COUNT_OF(use->allocations, "allocation"), SIZE(use->bytes));
		else
			text_table_add(&table, "%s\t%s", text->str, COUNT_OF(use->frees, "free"));
	}
	if (count > DEFAULT_SLOW_LINES)
		text_table_add(&table, "    and %s",
			       COUNT_OF(count - DEFAULT_SLOW_LINES, "more line"));
	text_table_print(&table, context->out);
}

static int wait_compare(const void *left, const void *right)
{
	uint64_t a = ((const struct window_wait *)left)->time_ns;
	uint64_t b = ((const struct window_wait *)right)->time_ns;

	return (a < b) - (a > b);
}

/* @earlier has, for each stack that was printed, the number of the window it was printed under. */
static void stack_print_once(const struct window_text *context, GHashTable *earlier,
			     const struct window *window, uint32_t stack)
{
	const struct window *first = g_hash_table_lookup(earlier, GUINT_TO_POINTER(stack));

	if (first) {
		fprintf(context->out, " the same stack as %s %" PRId64 "\n", context->noun,
			windows_number(context->windows, first->id));
		return;
	}
	g_hash_table_insert(earlier, GUINT_TO_POINTER(stack), (void *)window);
	fputc('\n', context->out);
	text_print_stack(context->out, context->report->resolver, stack, 4);
}

static void waits_print(const struct window_text *context, GHashTable *earlier,
			const struct window *window)
{
	g_autoptr(GArray) waits = g_array_copy(window->waits);
	uint64_t rest_ns = 0;

	g_array_sort(waits, wait_compare);
	for (guint i = 0; i < waits->len; i++) {
		const struct window_wait *wait = &g_array_index(waits, struct window_wait, i);

		if (i >= MAX_WAITS) {
			rest_ns += wait->time_ns;
			continue;
		}
		fprintf(context->out, "    off the CPU for %s (%s, %s)", DURATION(wait->time_ns),
			SHARE(wait->time_ns, window->duration_ns), COUNT_OF(wait->count, "time"));
		if (stack_has_frames(wait->kernel_stack)) {
			fputs(" in", context->out);
			stack_print_once(context, earlier, window, wait->kernel_stack);
		} else {
			fputs("; the context callstack-kernel would show where\n", context->out);
		}
	}
	if (rest_ns)
		fprintf(context->out, "    off the CPU for %s in %s\n", DURATION(rest_ns),
			COUNT_OF(waits->len - MAX_WAITS, "other place"));
	if (!waits->len && context->windows->has_switches)
		fputs("    it never left the CPU\n", context->out);
	if (stack_has_frames(window->stack) && waits->len) {
		fputs("    called from", context->out);
		stack_print_once(context, earlier, window, window->stack);
	}
}

static void cost_print(const struct window_text *context, uint64_t duration_ns,
		       const struct window_use *use)
{
	fputs(DURATION(duration_ns), context->out);
	if (context->report->profile->recorded_allocations)
		fprintf(context->out, ", %s (%s), %s", COUNT_OF(use->allocations, "allocation"),
			SIZE(use->bytes), COUNT_OF(use->frees, "free"));
}

void text_print_slowest(FILE *out, const struct report *report,
			const struct format_options *options)
{
	const struct windows *windows = report->profile->windows;
	g_autofree char *noun = text_window_noun(windows);
	const struct window_text context = {out, report, windows, options, noun};
	g_autoptr(GArray) lines = window_lines_collect(report);
	g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL);
	struct window_use typical = windows_typical(windows);

	fprintf(out, "\nSLOWEST: a typical %s takes ", noun);
	cost_print(&context, distribution_median(&windows->durations), &typical);
	fputc('\n', out);
	for (guint i = 0; i < windows->slowest->len; i++) {
		const struct window *window = windows->slowest->pdata[i];
		enum slow_verdict verdict = window_judge(report, window);
		g_autofree char *thread = printable_dup(window->thread_name);

		fprintf(out, "  %s %" PRId64 " on %s%s%" PRId32 ", at %s: ", noun,
			windows_number(windows, window->id), thread, *thread ? "/" : "",
			window->thread->tid,
			DURATION((uint64_t)window->begin_ns - (uint64_t)report->profile->begin_ns));
		cost_print(&context, window->duration_ns, &window->total);
		fputc('\n', out);
		if (verdict == SLOW_NOT_ALLOCATION)
			fputs("    allocation is not the difference: it did no more than usual\n",
			      out);
		else if (verdict == SLOW_HARDLY_ALLOCATION)
			fputs("    allocation is hardly the difference: it did little more than "
			      "usual\n",
			      out);
		if (verdict == SLOW_HARDLY_ALLOCATION || verdict == SLOW_MAYBE_ALLOCATION)
			unusual_lines_print(&context, lines, window);
		waits_print(&context, earlier, window);
	}
}
