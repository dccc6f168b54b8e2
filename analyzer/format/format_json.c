/* The report as JSON, which docs/reference/json.md describes. */
#include "analyzer/format/calls.h"
#include "analyzer/format/footprint.h"
#include "analyzer/format/format.h"
#include "analyzer/format/json_leaks.h"
#include "analyzer/format/json_report.h"
#include "analyzer/format/test_list.h"
#include "analyzer/report/growth.h"
#include "analyzer/report/moments.h"
#include "analyzer/report/window_lines.h"

#define SCHEMA 1

static void resident_write(struct json_writer *json, const struct resident_parts *parts)
{
	json_resident_parts(json, "resident", parts);
	json_number(json, "heap_overhead_bytes", parts->overhead_bytes);
}

static void processes_write(struct json_report *writer)
{
	static const char *const ends[] = {
		[PROCESS_RUNNING] = "unknown",    [PROCESS_EXITED] = "exit",
		[PROCESS_SIGNALLED] = "signal",   [PROCESS_EXECED] = "exec",
		[PROCESS_UNFINISHED] = "unknown", [PROCESS_VANISHED] = "unknown",
	};
	struct json_writer *json = &writer->json;
	const GArray *processes = writer->report->processes;

	json_open(json, "processes", '[');
	for (guint i = 0; i < processes->len; i++) {
		const struct report_process *entry =
			&g_array_index(processes, struct report_process, i);
		struct figures own = entry->figures;

		own.peak_bytes = entry->own_peak_bytes;
		json_open(json, NULL, '{');
		json_string(json, "host", entry->process->host);
		json_signed(json, "pid", entry->process->pid);
		json_string(json, "name", entry->process->name);
		json_string(json, "path", entry->process->path);
		json_string(json, "end", ends[entry->process->end]);
		json_number(json, "at_peak_bytes", entry->figures.peak_bytes);
		json_number(json, "resident_peak_bytes", entry->resident_peak_bytes);
		resident_write(json, &entry->resident);
		json_summary(writer, &own);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void thread_write(struct json_writer *json, const struct trace_thread *thread,
			 const char *name)
{
	json_string(json, "host", thread->process ? thread->process->host : "");
	json_signed(json, "pid", thread->process ? thread->process->pid : 0);
	json_signed(json, "tid", thread->tid);
	json_string(json, "name", name);
}

static void threads_write(struct json_report *writer)
{
	struct json_writer *json = &writer->json;
	const GArray *threads = writer->report->threads;

	json_open(json, "threads", '[');
	for (guint i = 0; i < threads->len; i++) {
		const struct report_thread *entry =
			&g_array_index(threads, struct report_thread, i);

		json_open(json, NULL, '{');
		thread_write(json, entry->thread, entry->thread->name);
		json_report_figures(writer, &entry->figures);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void blame_write(struct json_report *writer, uint32_t stack)
{
	struct blame blame = resolver_blame(writer->report->resolver, stack);

	json_report_stack(writer, "stack", stack);
	json_report_frame(writer, "blamed", blame.line);
	json_report_frame(writer, "through", blame.through);
}

static void sites_write(struct json_report *writer, const struct site_table *table)
{
	struct json_writer *json = &writer->json;

	json_open(json, "sites", '[');
	for (guint i = 0; i < table->sites->len; i++) {
		const struct site *site = site_at(table, i);
		struct figures figures = site_figures(site);

		json_open(json, NULL, '{');
		blame_write(writer, site->stack);
		json_report_figures(writer, &figures);
		if (table == report_heap(writer->report))
			json_leaks_write_keepers(writer, i);
		json_bool(json, "truncated", site->is_truncated);
		if (site->is_unfreed_uncertain)
			json_bool(json, "unfreed_uncertain", true);
		if (site->is_suppressed)
			json_bool(json, "suppressed", true);
		json_close(json, '}');
	}
	json_close(json, ']');
}

/* Memory that is counted apart from the heap. */
static void memory_write(struct json_report *writer, const char *key, enum memory_kind kind)
{
	const struct site_table *table = &writer->report->memory[kind];

	if (!table->sites->len)
		return;
	json_open(&writer->json, key, '{');
	json_summary(writer, &table->total);
	sites_write(writer, table);
	json_close(&writer->json, '}');
}

static void wrappers_write(struct json_writer *json, const GPtrArray *wrappers)
{
	json_open(json, "wrappers", '[');
	for (guint i = 0; i < wrappers->len; i++)
		json_string(json, NULL, wrappers->pdata[i]);
	json_close(json, ']');
}

static void growth_write(struct json_report *writer)
{
	struct json_writer *json = &writer->json;
	const struct site_table *heap = report_heap(writer->report);
	g_auto(Growths) growths = growths_find(writer->report);
	const GArray *found = growths.lines;

	json_open(json, "growth", '[');
	for (guint i = 0; i < found->len; i++) {
		const struct growth *growth = &g_array_index(found, struct growth, i);

		json_open(json, NULL, '{');
		json_report_frame(writer, "blamed", line_at(heap, growth->line)->frame);
		json_report_stack(writer, "stack", site_at(heap, growth->site)->stack);
		json_number(json, "from_bytes", growth->from_bytes);
		json_number(json, "to_bytes", growth->to_bytes);
		json_number(json, "bytes_per_second", growth->bytes_per_second);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void window_line_write(struct json_report *writer, const struct window_line *line)
{
	static const char *const kinds[] = {"every", "sometimes", "frees-only"};
	struct json_writer *json = &writer->json;

	json_open(json, NULL, '{');
	json_string(json, "kind", kinds[line->kind]);
	blame_write(writer, line->stack);
	json_number(json, "allocations", line->figures.allocations);
	json_number(json, "allocated_bytes", line->figures.allocated_bytes);
	json_number(json, "unfreed_blocks", line->figures.unfreed_blocks);
	json_number(json, "frees", line->use->frees.total);
	json_number(json, "windows", line->spread->windows);
	json_number(json, "min", line->spread->min);
	json_number(json, "max", line->spread->max);
	json_open(json, "first_windows", '[');
	for (uint64_t i = 0; i < MIN(line->spread->windows, WINDOW_EXAMPLES); i++)
		json_signed(json, NULL,
			    windows_number(writer->report->profile->windows,
					   line->spread->examples[i]));
	json_close(json, ']');
	json_close(json, '}');
}

static void window_cost_write(struct json_writer *json, uint64_t duration_ns,
			      const struct window_use *use)
{
	json_number(json, "duration_ns", duration_ns);
	json_number(json, "allocations", use->allocations);
	json_number(json, "allocated_bytes", use->bytes);
	json_number(json, "frees", use->frees);
}

static void slow_window_write(struct json_report *writer, const struct window *window)
{
	static const char *const verdicts[] = {"unknown", "no", "unlikely", "possible"};
	struct json_writer *json = &writer->json;
	const struct profile *profile = writer->report->profile;

	json_open(json, NULL, '{');
	json_signed(json, "number", windows_number(profile->windows, window->id));
	thread_write(json, window->thread, window->thread_name);
	json_number(json, "begin_ns", (uint64_t)window->begin_ns - (uint64_t)profile->begin_ns);
	window_cost_write(json, window->duration_ns, &window->total);
	json_string(json, "allocation_is_cause", verdicts[window_judge(writer->report, window)]);
	json_report_stack(writer, "stack", window->stack);
	json_open(json, "waits", '[');
	for (guint i = 0; i < window->waits->len; i++) {
		const struct window_wait *wait =
			&g_array_index(window->waits, struct window_wait, i);

		json_open(json, NULL, '{');
		json_report_stack(writer, "stack", wait->kernel_stack);
		json_number(json, "count", wait->count);
		json_number(json, "time_ns", wait->time_ns);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
}

static void windows_write(struct json_report *writer, const struct windows *windows)
{
	struct json_writer *json = &writer->json;
	g_autoptr(GArray) lines = window_lines_collect(writer->report);
	struct window_use typical = windows_typical(windows);

	json_open(json, "windows", '{');
	json_number(json, "count", windows->count);
	json_number(json, "skipped", windows->skipped);
	json_number(json, "unclosed", windows->unclosed);
	json_number(json, "nested", windows->nested);
	json_number(json, "stray_ends", windows->stray_ends);
	json_open(json, "typical", '{');
	window_cost_write(json, distribution_median(&windows->durations), &typical);
	json_close(json, '}');
	json_open(json, "lines", '[');
	for (guint i = 0; i < lines->len; i++)
		window_line_write(writer, &g_array_index(lines, struct window_line, i));
	json_close(json, ']');
	json_open(json, "slowest", '[');
	for (guint i = 0; i < windows->slowest->len; i++)
		slow_window_write(writer, windows->slowest->pdata[i]);
	json_close(json, ']');
	json_close(json, '}');
}

static void json_write(const struct report *report,
		       G_GNUC_UNUSED const struct format_options *options, FILE *out)
{
	const struct profile *profile = report->profile;
	const struct site_table *heap = report_heap(report);
	struct json_report writer;
	struct json_writer *json = &writer.json;

	json_report_init(&writer, report, out);
	json_open(json, NULL, '{');
	json_number(json, "schema", SCHEMA);
	json_bool(json, "complete", report->complete);
	json_number(json, "sample_bytes", report->sample_bytes);
	json_string(json, "command", report->facts->command);
	json_number(json, "duration_ns", (uint64_t)profile->end_ns - (uint64_t)profile->begin_ns);
	json_number(json, "peak_ns", (uint64_t)heap->ledger->peak_ns - (uint64_t)profile->begin_ns);
	if (report_has_moment(report))
		json_number(json, "at_ns", moment_offset_ns(report, 0));
	json_summary(&writer, &heap->total);
	json_number(json, "suppressed_bytes", heap->suppressed_bytes);
	json_number(json, "suppressed_blocks", heap->suppressed_blocks);
	processes_write(&writer);
	threads_write(&writer);
	test_list_write_json(&writer);
	sites_write(&writer, heap);
	json_leaks_write(&writer);
	wrappers_write(json, heap->thin_wrappers);
	growth_write(&writer);
	memory_write(&writer, "pools", MEMORY_POOLS);
	json_open(json, "mappings", '{');
	for (int kind = MEMORY_FIRST_MAPPED; kind < MEMORY_KIND_COUNT; kind++)
		memory_write(&writer, memory_kind_name(kind), kind);
	json_close(json, '}');
	footprint_write_json(json, profile);
	if (profile->windows)
		windows_write(&writer, profile->windows);
	calls_write_json(&writer);
	json_report_frames(&writer);
	json_warnings(json, report);
	json_close(json, '}');
	json_report_deinit(&writer);
}

const struct format format_json = {
	.name = "json", .write = json_write, .has_warnings = true, .has_any_measure = true};
