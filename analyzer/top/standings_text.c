#include "analyzer/top/standings_text.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analyzer/base/printable.h"
#include "analyzer/format/text.h"
#include "analyzer/trace/trace_clock.h"

#define COLUMNS "%10s %10s %11s %10s  "
#define MAX_STACKS 50
#define OTHER_LEADERS 3

static struct spelling gain_spell(int64_t bytes)
{
	struct spelling spelling = {"0"};

	if (bytes)
		g_snprintf(spelling.text, sizeof(spelling.text), "%c%s", bytes < 0 ? '-' : '+',
			   SIZE(imaxabs(bytes)));
	return spelling;
}

void standings_append_heading(GString *text, const struct standings *standings)
{
	const struct standing *total = &standings->total;
	uint64_t seconds = standings->elapsed_ns / NS_PER_S;

	printable_append(text, standings->process->name);
	g_string_append_printf(text, " (pid %" PRId32 "), %" PRIu64 ":%02" PRIu64 ":%02" PRIu64,
			       standings->process->pid, seconds / 3600, seconds / 60 % 60,
			       seconds % 60);
	if (standings->running > 1)
		g_string_append_printf(text, ", %s", COUNT_OF(standings->running, "process"));
	if (standings->sample_bytes)
		g_string_append_printf(text, ", estimates from one sample per %s",
				       SIZE(standings->sample_bytes));
	if (standings->process->has_earlier_blocks)
		g_string_append(text, ", only blocks allocated since attaching");
	g_string_append_printf(text, "\nheap %s, peak %s", SIZE(total->held_bytes),
			       SIZE(standings->peak_bytes));
	if (standings->resident_bytes)
		g_string_append_printf(text, ", resident %s", SIZE(standings->resident_bytes));
	g_string_append_printf(text, "; %s/s, %s/s", gain_spell(total->gain_bytes_per_s).text,
			       COUNT_OF(total->allocations_per_s, "call"));
	if (total->failed_allocations)
		g_string_append_printf(text, ", %s FAILED", COUNT(total->failed_allocations));
}

void standings_append_titles(GString *text, enum standing_order order)
{
	g_string_append_printf(text, COLUMNS "LINE", order == ORDER_HELD ? "*HELD" : "HELD",
			       "BLOCKS", order == ORDER_GAIN ? "*GAIN/s" : "GAIN/s",
			       order == ORDER_CHURN ? "*CALLS/s" : "CALLS/s");
}

void standing_append(GString *text, const struct standing *standing)
{
	g_string_append_printf(
		text, COLUMNS, SIZE(standing->held_bytes), COUNT(standing->held_blocks),
		gain_spell(standing->gain_bytes_per_s).text, COUNT(standing->allocations_per_s));
	text_append_line(text, standing->frame);
	if (standing->failed_allocations)
		g_string_append_printf(text, "  (%s failed)", COUNT(standing->failed_allocations));
}

char **standings_describe_stacks(const struct standings *standings, uint32_t line,
				 enum standing_order order)
{
	g_autoptr(GArray) stacks = standings_stacks(standings, line, order);
	g_autofree char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		g_error("out of memory");
	for (guint i = 0; i < MIN(stacks->len, MAX_STACKS); i++) {
		const struct stack_standing *stack =
			&g_array_index(stacks, struct stack_standing, i);

		fprintf(out, "%s in %s, of %s so far\n", SIZE(stack->held_bytes),
			COUNT_OF(stack->held_blocks, "block"), COUNT(stack->allocations));
		text_print_stack(out, standings->resolver, stack->stack, 2);
		fputc('\n', out);
	}
	if (stacks->len > MAX_STACKS)
		fprintf(out, "and %s\n", COUNT_OF(stacks->len - MAX_STACKS, "smaller stack"));
	fclose(out);
	return g_strsplit(g_strchomp(text), "\n", -1);
}

void standings_print(FILE *out, struct standings *standings, enum standing_order order, guint count)
{
	g_autoptr(GHashTable) leaders = g_hash_table_new(NULL, NULL);
	g_autoptr(GString) text = g_string_new(NULL);
	guint length = standings->lines->len;
	guint left_out = 0;

	for (enum standing_order other = 0; other < ORDER_COUNT; other++) {
		standings_sort(standings, other);
		for (guint i = 0; i < MIN(length, MIN(count, OTHER_LEADERS)); i++)
			if (standing_value(standing_at(standings, i), other) > 0)
				g_hash_table_add(leaders,
						 GUINT_TO_POINTER(standing_at(standings, i)->line));
	}
	standings_sort(standings, order);
	standings_append_heading(text, standings);
	standings_append_titles(g_string_append_c(text, '\n'), order);
	for (guint i = 0; i < length; i++) {
		const struct standing *standing = standing_at(standings, i);

		if (i < count || g_hash_table_contains(leaders, GUINT_TO_POINTER(standing->line)))
			standing_append(g_string_append_c(text, '\n'), standing);
		else
			left_out++;
	}
	fprintf(out, "%s\n", text->str);
	if (left_out)
		fprintf(out, COLUMNS "%s\n", "", "", "", "", COUNT_OF(left_out, "more line"));
}
