#include "analyzer/format/text_resident.h"

#include <inttypes.h>

#include "analyzer/base/printable.h"
#include "analyzer/format/text.h"
#include "analyzer/report/moments.h"
#include "analyzer/report/resident_gap.h"

static const struct report_process *largest_find(const GArray *processes)
{
	const struct report_process *largest = NULL;

	for (guint i = 0; i < processes->len; i++) {
		const struct report_process *entry =
			&g_array_index(processes, struct report_process, i);

		if (entry->resident.total_bytes > (largest ? largest->resident.total_bytes : 0))
			largest = entry;
	}
	return largest;
}

static void part_print(FILE *out, const struct resident_parts *parts, uint64_t bytes,
		       const char *label)
{
	if (bytes)
		fprintf(out, "%11s %4s  %s\n", SIZE(bytes), SHARE(bytes, parts->total_bytes),
			label);
}

static void parts_print(FILE *out, const struct report *report, const struct report_process *entry)
{
	const struct resident_parts *parts = &entry->resident;
	g_autofree char *name = printable_dup(entry->process->name);

	fprintf(out, "\nRESIDENT: %s %s", SIZE(parts->total_bytes), moment_spell(report, 0).text);
	if (report->processes->len > 1)
		fprintf(out, " in %s (pid %" PRId32 ")", name, entry->process->pid);
	fprintf(out, ", of which %s is live heap\n", SIZE(parts->heap_live_bytes));
	part_print(out, parts, parts->heap_free_bytes, "free heap that the allocator holds");
	part_print(out, parts, parts->overhead_bytes, "headers and padding of live blocks");
	part_print(out, parts, parts->mapped_bytes, "mapped by the program");
	part_print(out, parts, parts->other_bytes - parts->overhead_bytes,
		   entry->process->has_earlier_blocks
			   ? "the rest: blocks older than the trace, code, static data, stacks"
			   : "the rest: code, static data, stacks");
	if (parts->is_uncertain)
		fputs("  These parts may be far off: more was allocated and mapped than is "
		      "resident,\n"
		      "  and a trace does not say which pages are. /proc/PID/smaps does.\n",
		      out);
}

bool text_print_resident(FILE *out, const struct report *report)
{
	const struct report_process *entry = resident_gap_find(report);
	const struct report_process *shown =
		entry || !report_has_moment(report) ? entry : largest_find(report->processes);
	g_autoptr(GString) remedy = g_string_new("  ");

	if (shown)
		parts_print(out, report, shown);
	if (!entry || entry->resident.is_uncertain)
		return false;
	printable_append_lines(remedy, resident_remedy(report, entry), "  ");
	fprintf(out, "%s\n", remedy->str);
	return resident_gap_is_free_heap(&entry->resident);
}
