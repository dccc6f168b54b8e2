#include "analyzer/compare/moment_diff.h"

#include <string.h>

#include "analyzer/base/text_file.h"
#include "analyzer/compare/call_paths.h"
#include "analyzer/format/json_report.h"
#include "analyzer/format/text.h"
#include "analyzer/report/moments.h"

#define SCHEMA 1

/* What a site, or the whole heap, held at the two moments. */
struct holding {
	uint32_t site;
	uint64_t bytes[2];
	uint64_t blocks[2];
};

/* Returns a struct holding for each site, and sets @total. */
static GArray *holdings_collect(const struct report *report, struct holding *total)
{
	const struct site_table *heap = report_heap(report);
	const GArray *earlier = report->profile->earlier_holdings;
	GArray *holdings = g_array_new(FALSE, TRUE, sizeof(struct holding));

	*total = (struct holding){.bytes[1] = heap->total.live_bytes,
				  .blocks[1] = heap->total.live_blocks};
	for (guint i = 0; i < heap->sites->len; i++) {
		struct figures later = site_figures(site_at(heap, i));
		struct holding holding = {i, {0, later.live_bytes}, {0, later.live_blocks}};

		g_array_append_val(holdings, holding);
	}
	for (guint cell = 0; cell < earlier->len; cell++) {
		const struct weight *weight = &g_array_index(earlier, struct weight, cell);
		struct holding *holding =
			&g_array_index(holdings, struct holding, heap->site_of_cell[cell]);

		holding->bytes[0] += weight->bytes;
		holding->blocks[0] += weight->count;
		total->bytes[0] += weight->bytes;
		total->blocks[0] += weight->count;
	}
	return holdings;
}

/* By how much the value at the moment @side is the larger, or 0. */
static uint64_t lead_of(const uint64_t values[2], int side)
{
	return values[side] - MIN(values[side], values[!side]);
}

static uint64_t change_of(const uint64_t values[2])
{
	return lead_of(values, 0) + lead_of(values, 1);
}

static void row_add(struct text_table *table, const char *label, const uint64_t values[2],
		    struct spelling (*spell)(uint64_t))
{
	const char *sign = values[1] < values[0] ? "-" : "+";

	text_table_add(table, "%s\t%s\t%s\t%s%s", label, spell(values[0]).text,
		       spell(values[1]).text, change_of(values) ? sign : "",
		       change_of(values) ? spell(change_of(values)).text : "0");
}

/* Ranks what was held at the moment @side and not at the other, as a report ranks live memory. */
static void side_print(FILE *out, const struct report *report, const GArray *holdings, int side,
		       const struct format_options *options)
{
	struct site_table table = *report_heap(report);
	g_autoptr(GArray) sites = table.sites = g_array_copy(table.sites);
	g_autoptr(GArray) lines = table.lines = g_array_copy(table.lines);
	g_autofree struct figures *leads = g_new(struct figures, sites->len);

	table.total = (struct figures){0};
	for (guint i = 0; i < lines->len; i++)
		line_at(&table, i)->figures = table.total;
	for (guint i = 0; i < sites->len; i++) {
		const struct holding *holding = &g_array_index(holdings, struct holding, i);
		struct site *site = site_at(&table, i);
		uint64_t bytes = lead_of(holding->bytes, side);

		site->sum = &leads[i];
		site->has_sum = true;
		leads[i] = (struct figures){
			.live_bytes = bytes,
			.live_blocks = bytes ? lead_of(holding->blocks, side) : 0,
		};
		site_add_to(&line_at(&table, site->line)->figures, site);
		site_add_to(&table.total, site);
	}
	if (!table.total.live_bytes)
		return;
	fprintf(out, "\n%s: by %s\n", side ? "GREW" : "SHRANK", SIZE(table.total.live_bytes));
	text_print_ranking(out, report, &table, MEASURE_LIVE, options);
}

static void text_write(const struct report *report, const struct format_options *options, FILE *out)
{
	struct holding total;
	g_autoptr(GArray) holdings = holdings_collect(report, &total);
	g_auto(TextTable) table = text_table_make("lrrr");
	bool has_changed = false;

	text_table_add(&table, "\t%s\t%s\tchange", moment_spell(report, 0).text,
		       moment_spell(report, 1).text);
	row_add(&table, "live", total.bytes, spell_size);
	row_add(&table, "blocks", total.blocks, spell_count);
	if (report->profile->moment_resident_bytes[0] && report->profile->moment_resident_bytes[1])
		row_add(&table, "resident", report->profile->moment_resident_bytes, spell_size);
	text_table_print(&table, out);
	if (report->sample_bytes)
		fputs("Figures from a sampled trace are estimates.\n", out);
	text_print_warnings(out, "warning", &report->warnings);
	side_print(out, report, holdings, 1, options);
	side_print(out, report, holdings, 0, options);
	for (guint i = 0; i < holdings->len; i++)
		has_changed |= change_of(g_array_index(holdings, struct holding, i).bytes) != 0;
	if (!has_changed)
		fputs("\nNo line holds more or less.\n", out);
}

static int holding_compare(const void *left, const void *right)
{
	uint64_t a = change_of(((const struct holding *)left)->bytes);
	uint64_t b = change_of(((const struct holding *)right)->bytes);

	return (a < b) - (a > b);
}

static void holding_write(struct json_writer *json, const char *key, const struct holding *holding,
			  int side)
{
	json_open(json, key, '{');
	json_number(json, "live_bytes", holding->bytes[side]);
	json_number(json, "live_blocks", holding->blocks[side]);
	json_close(json, '}');
}

static void side_write(struct json_writer *json, const struct report *report,
		       const struct holding *total, int side)
{
	json_open(json, side ? "after" : "before", '{');
	json_number(json, "at_ns", moment_offset_ns(report, side));
	json_bool(json, "complete", report->complete);
	json_number(json, "sample_bytes", report->sample_bytes);
	holding_write(json, "summary", total, side);
	json_warnings(json, report);
	json_close(json, '}');
}

static void change_write(struct json_report *writer, struct call_paths *paths,
			 const struct holding *holding)
{
	struct resolver *resolver = writer->report->resolver;
	uint32_t stack = site_at(report_heap(writer->report), holding->site)->stack;
	uint32_t group = call_paths_group(resolver, stack, paths);
	const struct call_path *path = paths->list->pdata[group];

	json_open(&writer->json, NULL, '{');
	json_string(&writer->json, "path", path->key);
	json_report_stack(writer, "stack", stack);
	json_report_frame(writer, "blamed", resolver_blame(resolver, stack).line);
	holding_write(&writer->json, "before", holding, 0);
	holding_write(&writer->json, "after", holding, 1);
	json_close(&writer->json, '}');
}

static void json_write(const struct report *report, const struct format_options *options, FILE *out)
{
	struct holding total;
	g_autoptr(GArray) holdings = holdings_collect(report, &total);
	g_autoptr(CallPaths) paths = call_paths_create();
	struct json_report writer;

	g_array_sort(holdings, holding_compare);
	json_report_init(&writer, report, out);
	json_open(&writer.json, NULL, '{');
	json_number(&writer.json, "schema", SCHEMA);
	side_write(&writer.json, report, &total, 0);
	side_write(&writer.json, report, &total, 1);
	json_open(&writer.json, "changes", '[');
	for (guint i = 0; i < MIN(holdings->len, text_top(options, G_MAXUINT)); i++) {
		const struct holding *holding = &g_array_index(holdings, struct holding, i);

		if (change_of(holding->bytes) || change_of(holding->blocks))
			change_write(&writer, paths, holding);
	}
	json_close(&writer.json, ']');
	json_report_frames(&writer);
	json_close(&writer.json, '}');
	json_report_deinit(&writer);
}

moment_diff_writer moment_diff_format_find(const char *name, GError **error)
{
	if (!strcmp(name, "text"))
		return text_write;
	if (!strcmp(name, "json"))
		return json_write;
	text_refuse(error, "the formats of a diff with --at are text and json, not '%s'", name);
	return NULL;
}
