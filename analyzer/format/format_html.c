/* The report as one HTML file. This writes its data, as html/data.d.ts describes it. */
#include "analyzer/format/footprint.h"
#include "analyzer/format/format.h"
#include "analyzer/format/html_activity.h"
#include "analyzer/format/html_findings.h"
#include "analyzer/format/html_page.h"
#include "analyzer/format/html_sites.h"
#include "analyzer/format/html_source.h"
#include "analyzer/report/moments.h"

/* The other kinds of memory have few stacks, and get this fraction of the heap's room. */
#define LESSER_MEMORY_PARTS 8

static void memory_write(struct json_writer *json, struct html_stacks *stacks,
			 const struct report *report, enum memory_kind kind,
			 const struct format_options *options)
{
	const struct site_table *table = &report->memory[kind];
	const struct html_fold_options folding = {
		.budget =
			html_sites_budget(options, kind == MEMORY_HEAP ? 1 : LESSER_MEMORY_PARTS)};
	struct html_fold fold;
	bool is_uncertain = false;

	for (guint i = 0; i < table->sites->len; i++)
		is_uncertain |= site_at(table, i)->is_unfreed_uncertain;
	html_fold_init(&fold, table, report->resolver, &folding);
	json_open(json, NULL, '{');
	json_string(json, "name", memory_kind_name(kind));
	json_number(json, "suppressedBytes", table->suppressed_bytes);
	json_bool(json, "unfreedUncertain", is_uncertain);
	html_sites_write(json, stacks, report, &fold);
	html_activity_write(json, report, &fold.cells);
	json_close(json, '}');
	html_fold_deinit(&fold);
}

static void tests_write(struct json_writer *json, const struct test_table *tests)
{
	json_open(json, "tests", '[');
	for (guint i = 0; i < tests->tests->len; i++)
		html_text(json, NULL, test_at(tests, i)->name);
	json_close(json, ']');
}

static void threads_write(struct json_writer *json, const struct report *report)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	json_open(json, "threads", '[');
	for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++) {
		const struct ledger *ledger = report->memory[kind].ledger;

		for (guint i = 0; i < ledger->cells->len; i++) {
			const struct trace_thread *thread = ledger_owner(ledger, i)->thread;

			if (!g_hash_table_add(seen, (void *)thread))
				continue;
			json_open(json, NULL, '{');
			json_number(json, "id", thread->index);
			json_number(json, "process", thread->process->index);
			json_signed(json, "tid", thread->tid);
			html_text(json, "name", thread->name);
			json_close(json, '}');
		}
	}
	json_close(json, ']');
}

static void processes_write(struct json_writer *json, const struct report *report)
{
	json_open(json, "processes", '[');
	for (guint i = 0; i < report->processes->len; i++) {
		const struct report_process *entry =
			&g_array_index(report->processes, struct report_process, i);

		json_open(json, NULL, '{');
		json_number(json, "id", entry->process->index);
		json_signed(json, "pid", entry->process->pid);
		html_text(json, "name", entry->process->name);
		html_text(json, "host", entry->process->host);
		json_number(json, "residentBytes", entry->resident_peak_bytes);
		json_bool(json, "hasCensus", report->leaks.is_counted[entry->process->index]);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void histogram_write(struct json_writer *json, const char *key,
			    const struct histogram *histogram)
{
	json_open(json, key, '[');
	for (int i = 0; i < HISTOGRAM_BUCKETS; i++) {
		json_open(json, NULL, '{');
		json_number(json, "blocks", histogram->buckets[i].blocks);
		json_number(json, "bytes", histogram->buckets[i].bytes);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void html_write(const struct report *report, const struct format_options *options, FILE *out)
{
	struct json_writer json = html_page_begin(out, "report", options);
	struct html_stacks stacks;

	html_stacks_init(&stacks, report->resolver);
	json_open(&json, "report", '{');
	html_run(&json, report);
	processes_write(&json, report);
	threads_write(&json, report);
	tests_write(&json, &report->tests);
	json_string(&json, "moment", moment_spell(report, 0).text);
	histogram_write(&json, "sizes", &report->profile->sizes);
	histogram_write(&json, "lifetimes", &report->profile->lifetimes);
	footprint_write_json(&json, report->profile);
	json_open(&json, "memories", '[');
	for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++)
		if (kind == MEMORY_HEAP || report->memory[kind].sites->len)
			memory_write(&json, &stacks, report, kind, options);
	json_close(&json, ']');
	html_findings_write(&json, &stacks, report);
	if (options->source)
		html_source_write(&json, &stacks);
	html_stacks_finish(&stacks, &json);
	json_close(&json, '}');
	html_page_end(&json);
}

const struct format format_html = {
	.name = "html",
	.write = html_write,
	.has_warnings = true,
	.has_any_measure = true,
	.needs_activity = true,
};
