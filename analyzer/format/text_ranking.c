/* The text report's ranked lists of lines. */
#include <string.h>

#include "analyzer/format/ranked_list.h"
#include "analyzer/format/text_entry.h"
#include "analyzer/report/growth.h"

#define DEFAULT_TOP 8
#define DEFAULT_GROWTH_TOP 3
#define MIN_TOP 3

static char *remark_make(const struct ranking *ranking, const struct figures *figures)
{
	switch (ranking->measure) {
	case MEASURE_UNFREED:
		return g_strdup(COUNT_OF(figures->unfreed_blocks, "block"));
	case MEASURE_UNFREED_BY_PROGRAM:
		return g_strdup(
			COUNT_OF(figures->unfreed_blocks - figures->runtime_blocks, "block"));
	case MEASURE_MAYBE_LEAKED:
		return g_strdup(COUNT_OF(figures->maybe_leaked_blocks, "block"));
	case MEASURE_ALLOCATIONS:
		return g_strdup(SIZE(figures->allocated_bytes));
	case MEASURE_BYTES:
		return g_strdup(COUNT_OF(figures->allocations, "allocation"));
	case MEASURE_TEMPORARY:
		return g_strdup_printf("%s of its allocations",
				       SHARE(figures->temporary, figures->allocations));
	case MEASURE_LIVE:
		return g_strdup(figures->live_blocks ? COUNT_OF(figures->live_blocks, "block")
						     : "");
	case MEASURE_FAILED:
		return g_strdup_printf("%s %s", figures->failed_allocations > 1 ? "up to" : "for",
				       SIZE(figures->largest_failed_bytes));
	default:
		return g_strdup("");
	}
}

void text_print_ranking(FILE *out, const struct report *report, const struct site_table *table,
			enum measure measure, const struct format_options *options)
{
	struct ranking ranking = ranking_make(out, report, table, measure, options, NULL);
	g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct ranked));
	uint64_t total = measure_of(&table->total, measure);

	for (guint i = 0; i < table->lines->len; i++)
		ranked_add(lines, i, measure_of(&line_at(table, i)->figures, measure));
	ranked_sort(lines);

	guint count = MIN(lines->len, text_top(options, DEFAULT_TOP));

	/* Crumbs are left out unless asked for, but a small leak is still a leak. */
	while (options->top == FORMAT_TOP_DEFAULT && measure != MEASURE_UNFREED &&
	       measure != MEASURE_UNFREED_BY_PROGRAM && measure != MEASURE_FAILED &&
	       count > MIN_TOP && ranked_at(lines, count - 1)->value < total / 100)
		count--;
	for (guint i = 0; i < count; i++) {
		const struct ranked *entry = ranked_at(lines, i);
		const struct line *line = line_at(table, entry->index);
		g_autofree char *remark = remark_make(&ranking, &line->figures);
		g_autoptr(GString) text = g_string_new(NULL);

		g_string_printf(text, "%11s %4s  ", measure_spell(measure, entry->value).text,
				SHARE(entry->value, total));
		text_print_entry(&ranking, line, text, remark);
	}
	if (count < lines->len)
		fprintf(out, "%11s %4s  %s\n",
			measure_spell(measure, ranked_sum(lines, count)).text,
			SHARE(ranked_sum(lines, count), total),
			COUNT_OF(lines->len - count, "more line"));
	ranking_deinit(&ranking);
}

void text_print_line(FILE *out, const struct report *report, const struct line *line,
		     const uint64_t *site_bytes, GString *columns, const char *remark,
		     const struct format_options *options)
{
	struct ranking ranking =
		ranking_make(out, report, report_heap(report), MEASURE_PEAK, options, site_bytes);

	text_print_entry(&ranking, line, columns, remark);
	ranking_deinit(&ranking);
}

void text_print_growth(FILE *out, const struct report *report, const struct format_options *options)
{
	const struct site_table *heap = report_heap(report);
	g_auto(Growths) growths = growths_find(report);
	const GArray *found = growths.lines;
	struct ranking ranking =
		ranking_make(out, report, heap, MEASURE_PEAK, options, growths.site_bytes);
	guint count = MIN(found->len, text_top(options, DEFAULT_GROWTH_TOP));
	uint64_t rest = 0;

	if (found->len)
		fputs("\nGROWTH: lines that held more and more as the program ran\n", out);
	for (guint i = 0; i < found->len; i++) {
		const struct growth *growth = &g_array_index(found, struct growth, i);

		if (i >= count) {
			rest += growth->bytes_per_second;
			continue;
		}

		g_autofree char *remark = g_strdup_printf("from %s to %s", SIZE(growth->from_bytes),
							  SIZE(growth->to_bytes));
		g_autoptr(GString) text = g_string_new(NULL);

		g_string_printf(text, "%11s/s     ", SIZE(growth->bytes_per_second));
		text_print_entry(&ranking, line_at(heap, growth->line), text, remark);
	}
	if (count < found->len)
		fprintf(out, "%11s/s     %s\n", SIZE(rest),
			COUNT_OF(found->len - count, "more line"));
	ranking_deinit(&ranking);
}
