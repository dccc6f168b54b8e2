#include "analyzer/report/window_lines.h"

/* Generous costs of an allocator call, and of the page faults that fresh memory brings. */
#define CALL_NS 2000.0
#define BYTE_NS 1.0
/* Extra work that cannot fill this share of the extra time is not what made a window slow. */
#define MIN_SHARE 0.1

static void window_line_clear(void *item)
{
	g_ptr_array_unref(((struct window_line *)item)->sites);
}

static int site_compare(const void *left, const void *right)
{
	uint64_t a = site_figures(*(const struct site *const *)left).allocations;
	uint64_t b = site_figures(*(const struct site *const *)right).allocations;

	return (a < b) - (a > b);
}

static int window_line_compare(const void *left, const void *right)
{
	const struct window_line *a = left;
	const struct window_line *b = right;

	if (a->kind != b->kind)
		return (int)a->kind - (int)b->kind;
	if (!a->blame.line || !b->blame.line)
		return !a->blame.line - !b->blame.line;

	const struct frame *x = &a->blame.line->symbol;
	const struct frame *y = &b->blame.line->symbol;

	return g_strcmp0(x->file, y->file) ?: (x->line > y->line) - (x->line < y->line);
}

static void window_line_settle(const struct report *report, struct window_line *line)
{
	const struct windows *windows = report->profile->windows;

	line->spread = line->sites->len ? &line->use->allocations : &line->use->frees;
	line->stack = g_array_index(report->group_stacks, uint32_t, line->group);
	line->kind = LINE_ONLY_FREES;
	if (line->sites->len) {
		g_ptr_array_sort(line->sites, site_compare);
		line->stack = ((const struct site *)line->sites->pdata[0])->stack;
		/* A window that was cut short may not have got as far as this line. */
		line->kind = line->spread->windows >= MAX(1, windows->count - windows->unclosed)
				     ? LINE_IN_EVERY_WINDOW
				     : LINE_IN_SOME_WINDOWS;
	}
	line->blame = resolver_blame(report->resolver, line->stack);
}

GArray *window_lines_collect(const struct report *report)
{
	const GArray *groups = report->profile->windows->groups;
	const struct site_table *heap = report_heap(report);
	GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct window_line));

	g_array_set_clear_func(lines, window_line_clear);
	for (guint i = 0; i < groups->len; i++) {
		struct window_line line = {
			.group = i,
			.use = &g_array_index(groups, struct window_group, i),
			.sites = g_ptr_array_new(),
		};

		g_array_append_val(lines, line);
	}
	for (guint i = 0; i < heap->sites->len; i++) {
		struct site *site = site_at(heap, i);
		struct window_line *line = &g_array_index(lines, struct window_line, site->group);

		site_add_to(&line->figures, site);
		g_ptr_array_add(line->sites, site);
	}
	for (guint i = lines->len; i--;) {
		struct window_line *line = &g_array_index(lines, struct window_line, i);

		window_line_settle(report, line);
		if (!line->spread->total)
			g_array_remove_index_fast(lines, i);
	}
	g_array_sort(lines, window_line_compare);
	return lines;
}

static double excess(uint64_t value, const struct distribution *typical)
{
	return MAX(0, (double)value - (double)distribution_median(typical));
}

enum slow_verdict window_judge(const struct report *report, const struct window *window)
{
	const struct windows *windows = report->profile->windows;
	double calls = excess(window->total.allocations, &windows->allocations) +
		       excess(window->total.frees, &windows->frees);
	double work_ns = calls * CALL_NS + excess(window->total.bytes, &windows->bytes) * BYTE_NS;

	if (!report->profile->recorded_allocations || report->sample_bytes)
		return SLOW_UNKNOWN;
	if (work_ns == 0)
		return SLOW_NOT_ALLOCATION;
	return work_ns < excess(window->duration_ns, &windows->durations) * MIN_SHARE
		       ? SLOW_HARDLY_ALLOCATION
		       : SLOW_MAYBE_ALLOCATION;
}
