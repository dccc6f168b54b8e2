#include "analyzer/format/text_mappings.h"

#include "analyzer/format/footprint.h"
#include "analyzer/format/text.h"

#define DEFAULT_TOP 3
#define RESIDENT_ROWS 6
/* Code, stacks and the allocator's own records make about this much resident in any program. */
#define ORDINARY_RESIDENT_BYTES (UINT64_C(16) << 20)

static void kind_print(FILE *out, const struct report *report, enum memory_kind kind,
		       const struct format_options *options)
{
	static const char *const titles[MEMORY_KIND_COUNT] = {
		[MEMORY_ANONYMOUS] = "MAPPED, ANONYMOUS",
		[MEMORY_FILES] = "MAPPED FILES",
		[MEMORY_RESERVED] = "RESERVED WITH PROT_NONE",
	};
	const struct site_table *table = &report->memory[kind];
	const struct figures *total = &table->total;
	enum measure measure = options->has_measure ? options->measure : MEASURE_PEAK;
	struct format_options shorter = *options;

	if (!measure_of(total, measure))
		return;
	shorter.top = text_top(options, DEFAULT_TOP);
	shorter.top = shorter.top == G_MAXUINT ? 0 : shorter.top;
	fprintf(out, "\n%s: peak %s, apart from the heap; %s, %s still mapped at the end\n",
		titles[kind], SIZE(total->peak_bytes), COUNT_OF(total->allocations, "mapping"),
		SIZE(total->unfreed_bytes));
	text_print_ranking(out, report, table, measure, &shorter);
}

/* Resident memory is the whole process's, so it compares only with all that the process holds. */
static bool selection_is_whole(const struct selection *selection)
{
	return !selection->threads && !selection->classify && !selection->from_ns &&
	       !selection->to_ns;
}

static void cause_print(FILE *out, const struct footprint *top)
{
	uint64_t excess = top->resident_bytes - top->bytes[MEMORY_HEAP];
	const char *cause =
		"Neither the heap nor mappings explain most of it. `--at TIME` splits it up.";

	if (top->bytes[MEMORY_ANONYMOUS] >= excess / 2)
		cause = "Anonymous mappings can explain it: their pages turn resident when "
			"touched.";
	else if (top->bytes[MEMORY_ANONYMOUS] + top->bytes[MEMORY_FILES] >= excess / 2)
		cause = "Mapped files can explain it: their pages turn resident when read.";
	else if (top->bytes[MEMORY_RESERVED] >= excess / 2)
		cause = "Reservations can explain it, if mprotect opened them. The trace omits "
			"that.";
	fprintf(out, "  %s\n", cause);
}

/* Returns the point at which the most is resident, among those where the heap is far less. */
static const struct footprint *excess_find(const GArray *points, guint process_count)
{
	const struct footprint *top = NULL;

	for (guint i = 0; i < points->len; i++) {
		const struct footprint *point = &g_array_index(points, struct footprint, i);
		uint64_t ordinary = ORDINARY_RESIDENT_BYTES * process_count;

		if (point->resident_bytes > ordinary &&
		    (point->resident_bytes - ordinary) / 2 > point->bytes[MEMORY_HEAP] &&
		    (!top || point->resident_bytes >= top->resident_bytes))
			top = point;
	}
	return top;
}

static void resident_print(FILE *out, const struct report *report)
{
	g_autoptr(GArray) points = footprint_collect(report->profile, RESIDENT_ROWS);
	const struct footprint *top = excess_find(points, report->processes->len);
	g_auto(TextTable) table = text_table_make("rrrrrr");

	if (!top)
		return;
	fprintf(out, "\nRESIDENT OVER TIME: %s while the heap held at most %s\n",
		SIZE(top->resident_bytes), SIZE(top->bytes[MEMORY_HEAP]));
	text_table_add(&table, "  most until\tresident\theap\tanonymous\tfiles\treserved");
	for (guint i = 0; i < points->len; i++) {
		const struct footprint *point = &g_array_index(points, struct footprint, i);

		text_table_add(
			&table, "%s\t%s\t%s\t%s\t%s\t%s", DURATION(point->time_ns),
			point->resident_bytes ? SIZE(point->resident_bytes) : "?",
			SIZE(point->bytes[MEMORY_HEAP]), SIZE(point->bytes[MEMORY_ANONYMOUS]),
			SIZE(point->bytes[MEMORY_FILES]), SIZE(point->bytes[MEMORY_RESERVED]));
	}
	text_table_print(&table, out);
	cause_print(out, top);
}

void text_print_mappings(FILE *out, const struct report *report,
			 const struct format_options *options)
{
	for (int kind = MEMORY_FIRST_MAPPED; kind < MEMORY_KIND_COUNT; kind++)
		kind_print(out, report, kind, options);
	if (!options->has_measure && selection_is_whole(&report->profile->selector.selection))
		resident_print(out, report);
}
