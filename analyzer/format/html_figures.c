#include "analyzer/format/html_figures.h"

#include "analyzer/report/moments.h"

#define FIGURE(member) .name = #member, .offset = offsetof(struct figures, member)

static bool has_moment(const struct report *report, G_GNUC_UNUSED const struct site_table *table)
{
	return report_has_moment(report);
}

static bool has_failures(G_GNUC_UNUSED const struct report *report, const struct site_table *table)
{
	return table->total.failed_allocations > 0;
}

static bool has_pins(G_GNUC_UNUSED const struct report *report, const struct site_table *table)
{
	return table->total.pinned_bytes > 0;
}

static bool has_census(const struct report *report, const struct site_table *table)
{
	return report->leaks.has_census && table == report_heap(report);
}

static bool has_runtime(G_GNUC_UNUSED const struct report *report, const struct site_table *table)
{
	return table->total.runtime_bytes > 0;
}

const struct html_figure html_figures[] = {
	{FIGURE(peak_bytes), .column = NO_COLUMN},
	{FIGURE(allocations), .column = ACTIVITY_ALLOCATIONS, .is_count = true},
	{FIGURE(allocated_bytes), .column = ACTIVITY_BYTES},
	{FIGURE(temporary), .column = ACTIVITY_TEMPORARY, .is_count = true},
	{FIGURE(unfreed_bytes), .column = ACTIVITY_UNFREED_BYTES, .is_dated_by_heap = true},
	{FIGURE(unfreed_blocks), .column = ACTIVITY_UNFREED_BLOCKS, .is_count = true,
	 .is_dated_by_heap = true},
	{FIGURE(failed_allocations), .column = ACTIVITY_FAILED, .is_known = has_failures},
	{FIGURE(live_bytes), .column = NO_COLUMN, .is_known = has_moment},
	{FIGURE(pinned_bytes), .column = NO_COLUMN, .is_known = has_pins},
	{FIGURE(leaked_bytes), .column = NO_COLUMN, .is_known = has_census},
	{FIGURE(leaked_blocks), .column = NO_COLUMN, .is_known = has_census},
	{FIGURE(maybe_leaked_bytes), .column = NO_COLUMN, .is_known = has_census},
	{FIGURE(runtime_bytes), .column = NO_COLUMN, .is_known = has_runtime},
	{0},
};
