/* The report as one HTML file. This writes its data, as html/data.d.ts describes it. */
#include "analyzer/format/footprint.h"
#include "analyzer/format/format.h"
#include "analyzer/format/html_history.h"
#include "analyzer/format/html_page.h"
#include "analyzer/format/html_stacks.h"
#include "analyzer/format/text.h"

static void sites_write(struct json_writer *json, struct html_stacks *stacks,
			const struct site_table *table)
{
	g_autoptr(GString) text = g_string_new(NULL);
	bool is_uncertain = false;

	json_open(json, "sites", '[');
	for (guint i = 0; i < table->sites->len; i++) {
		const struct site *site = site_at(table, i);
		struct blame blame = resolver_blame(stacks->resolver, site->stack);

		text_append_through(text, &blame, site->op_type);
		json_signed(json, NULL, html_stacks_node(stacks, site->stack));
		json_number(json, NULL, site->line);
		json_signed(json, NULL, html_stacks_frame(stacks, blame.line));
		json_signed(json, NULL, html_stacks_string(stacks, text));
		is_uncertain |= site->is_unfreed_uncertain;
	}
	json_close(json, ']');
	json_bool(json, "unfreedUncertain", is_uncertain);
}

static void cells_write(struct json_writer *json, const struct site_table *table)
{
	json_open(json, "cells", '[');
	for (guint i = 0; i < table->ledger->cells->len; i++) {
		struct figures figures = site_table_cell_figures(table, i);

		json_number(json, NULL, table->site_of_cell[i]);
		json_number(json, NULL, ledger_cell(table->ledger, i)->thread->index);
		html_figures(json, &figures);
	}
	json_close(json, ']');
}

static void lines_write(struct json_writer *json, struct html_stacks *stacks,
			const struct site_table *table)
{
	json_open(json, "lines", '[');
	for (guint i = 0; i < table->lines->len; i++)
		json_signed(json, NULL, html_stacks_frame(stacks, line_at(table, i)->frame));
	json_close(json, ']');
}

static void memory_write(struct json_writer *json, struct html_stacks *stacks,
			 const struct report *report, enum memory_kind kind)
{
	const struct site_table *table = &report->memory[kind];

	json_open(json, NULL, '{');
	json_string(json, "name", memory_kind_name(kind));
	json_number(json, "peakNs",
		    (uint64_t)table->ledger->peak_ns - (uint64_t)report->profile->begin_ns);
	json_number(json, "suppressedBytes", table->suppressed_bytes);
	sites_write(json, stacks, table);
	cells_write(json, table);
	lines_write(json, stacks, table);
	html_history_write(json, report, table);
	json_close(json, '}');
}

static void threads_write(struct json_writer *json, const struct report *report)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	json_open(json, "threads", '[');
	for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++) {
		const struct ledger *ledger = report->memory[kind].ledger;

		for (guint i = 0; i < ledger->cells->len; i++) {
			const struct trace_thread *thread = ledger_cell(ledger, i)->thread;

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
		json_number(json, "ownPeakBytes", entry->own_peak_bytes);
		json_number(json, "residentBytes", entry->resident_peak_bytes);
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
	struct json_writer json = html_page_begin(out, "report");
	struct html_stacks stacks;

	html_stacks_init(&stacks, report->resolver);
	json_number(&json, "measure", options->has_measure ? options->measure : MEASURE_PEAK);
	json_open(&json, "report", '{');
	html_run(&json, report);
	processes_write(&json, report);
	threads_write(&json, report);
	histogram_write(&json, "sizes", &report->profile->sizes);
	histogram_write(&json, "lifetimes", &report->profile->lifetimes);
	footprint_write_json(&json, report->profile);
	json_open(&json, "memories", '[');
	for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++)
		if (kind == MEMORY_HEAP || report->memory[kind].sites->len)
			memory_write(&json, &stacks, report, kind);
	json_close(&json, ']');
	html_stacks_write(&stacks, &json);
	json_close(&json, '}');
	html_page_end(&json);
	html_stacks_deinit(&stacks);
}

const struct format format_html = {.name = "html", .write = html_write, .has_warnings = true};
