#include "analyzer/format/html_findings.h"

#include "analyzer/base/printable.h"
#include "analyzer/format/html_leaks.h"
#include "analyzer/format/json_report.h"
#include "analyzer/format/text.h"
#include "analyzer/report/growth.h"
#include "analyzer/report/moments.h"
#include "analyzer/report/resident_gap.h"
#include "analyzer/report/window_lines.h"

static void failures_write(const struct html_finding_writer *writer)
{
	struct json_writer *json = writer->json;
	const struct site_table *heap = report_heap(writer->report);

	if (!heap->total.failed_allocations)
		return;
	html_finding_open(writer, "failed", true);
	json_open(json, "rows", '[');
	for (guint i = 0; i < heap->lines->len; i++) {
		const struct line *line = line_at(heap, i);
		const struct site *site = site_at(heap, line->first_site);

		if (!line->figures.failed_allocations)
			continue;
		while (site_figures(site).largest_failed_bytes < line->figures.largest_failed_bytes)
			site = site_at(heap, site->next_in_line);
		html_finding_open_site(writer, site);
		json_open(json, "figures", '{');
		json_number(json, "failed_allocations", line->figures.failed_allocations);
		json_number(json, "largest_failed_bytes", line->figures.largest_failed_bytes);
		json_close(json, '}');
		json_close(json, '}');
	}
	html_finding_close(writer);
}

static void resident_row_write(struct json_writer *json, const struct report_process *entry)
{
	json_open(json, NULL, '{');
	json_number(json, "process", entry->process->index);
	json_resident_parts(json, "figures", &entry->resident);
	json_close(json, '}');
}

static void resident_write(const struct html_finding_writer *writer)
{
	const struct report *report = writer->report;
	const struct report_process *gap = resident_gap_find(report);
	const struct report_process *entries = (void *)report->processes->data;
	guint first = 0;

	while (first < report->processes->len && !entries[first].resident.total_bytes)
		first++;
	if (first == report->processes->len)
		return;
	html_finding_open(writer, "resident", gap != NULL);
	json_string(writer->json, "moment", moment_spell(report, 0).text);
	if (gap) {
		g_autoptr(GString) remedy = g_string_new(NULL);

		printable_append_lines(remedy, resident_remedy(report, gap), "");
		json_string(writer->json, "advice", remedy->str);
		json_bool(writer->json, "isPinned", resident_gap_is_free_heap(&gap->resident));
	}
	json_open(writer->json, "rows", '[');
	for (guint i = first; i < report->processes->len; i++)
		if (entries[i].resident.total_bytes)
			resident_row_write(writer->json, &entries[i]);
	html_finding_close(writer);
}

static void window_line_write(const struct html_finding_writer *writer,
			      const struct window_line *line)
{
	struct json_writer *json = writer->json;
	const struct window_spread *spread = line->spread;

	if (line->sites->len)
		html_finding_open_site(writer, line->sites->pdata[0]);
	else
		html_finding_open_stack(writer, line->stack, WIRE_OP_FREE);
	json_bool(json, "isInEvery", line->kind == LINE_IN_EVERY_WINDOW);
	json_open(json, "examples", '[');
	for (uint64_t i = 0; spread->windows <= WINDOW_EXAMPLES && i < spread->windows; i++)
		json_signed(json, NULL,
			    windows_number(writer->report->profile->windows, spread->examples[i]));
	json_close(json, ']');
	json_open(json, "figures", '{');
	json_number(json, "windows", spread->windows);
	json_number(json, "min", spread->min);
	json_number(json, "max", spread->max);
	json_number(json, "allocations", line->figures.allocations);
	json_number(json, "allocated_bytes", line->figures.allocated_bytes);
	json_number(json, "unfreed_blocks", line->figures.unfreed_blocks);
	json_number(json, "frees", line->use->frees.total);
	json_close(json, '}');
	json_close(json, '}');
}

static void windows_write(const struct html_finding_writer *writer)
{
	const struct windows *windows = writer->report->profile->windows;

	if (!windows)
		return;

	g_autoptr(GArray) lines = window_lines_collect(writer->report);
	g_autofree char *noun = text_window_noun(windows);

	html_finding_open(writer, "windows", true);
	json_string(writer->json, "noun", noun);
	json_open(writer->json, "rows", '[');
	for (guint i = 0; i < lines->len; i++) {
		const struct window_line *line = &g_array_index(lines, struct window_line, i);

		if (line->sites->len || line->blame.line)
			window_line_write(writer, line);
	}
	html_finding_close(writer);
}

static void growth_write(const struct html_finding_writer *writer)
{
	struct json_writer *json = writer->json;
	const struct site_table *heap = report_heap(writer->report);
	g_auto(Growths) growths = growths_find(writer->report);

	if (!growths.lines->len)
		return;
	html_finding_open(writer, "growth", text_growth_is_telling(writer->report));
	json_open(json, "rows", '[');
	for (guint i = 0; i < growths.lines->len; i++) {
		const struct growth *growth = &g_array_index(growths.lines, struct growth, i);

		html_finding_open_site(writer, site_at(heap, growth->site));
		json_open(json, "figures", '{');
		json_number(json, "bytes_per_second", growth->bytes_per_second);
		json_number(json, "from_bytes", growth->from_bytes);
		json_number(json, "to_bytes", growth->to_bytes);
		json_close(json, '}');
		json_close(json, '}');
	}
	html_finding_close(writer);
}

static void tests_write(const struct html_finding_writer *writer)
{
	struct json_writer *json = writer->json;
	const struct test_table *tests = &writer->report->tests;

	if (!tests->tests->len)
		return;
	html_finding_open(writer, "tests", true);
	json_open(json, "rows", '[');
	for (guint i = 0; i < tests->tests->len; i++) {
		const struct report_test *test = test_at(tests, i);

		json_open(json, NULL, '{');
		json_number(json, "test", i);
		json_open(json, "figures", '{');
		json_number(json, "runs", test->runs->len);
		json_figures(json, &test->figures);
		json_close(json, '}');
		json_close(json, '}');
	}
	html_finding_close(writer);
}

void html_findings_write(struct json_writer *json, struct html_stacks *stacks,
			 const struct report *report)
{
	const struct html_finding_writer writer = {json, stacks, report};

	json_open(json, "findings", '[');
	failures_write(&writer);
	html_leaks_write(&writer);
	windows_write(&writer);
	resident_write(&writer);
	html_keepers_write(&writer);
	tests_write(&writer);
	growth_write(&writer);
	json_close(json, ']');
}
