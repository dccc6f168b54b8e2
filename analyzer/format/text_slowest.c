/* The text report's list of the slowest windows, each with what set it apart. */
#include <inttypes.h>

#include "analyzer/base/printable.h"
#include "analyzer/format/text.h"
#include "analyzer/format/text_windows.h"

#define DEFAULT_SLOW_LINES 5
#define MAX_WAITS 3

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

		text_append_window_line(text, lines, line);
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

void text_print_slowest(FILE *out, const struct report *report)
{
	const struct windows *windows = report->profile->windows;
	g_autofree char *noun = text_window_noun(windows);
	const struct window_text context = {out, report, windows, noun};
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
