#include "analyzer/format/html_leaks.h"

#include "analyzer/format/leak_list.h"

/* The blocks of one line, and of one keeper if they are reachable. */
struct census_row {
	struct block_sum all;
	/** The indirect ones, or those that another keeper reaches too. */
	struct block_sum part;
	/** The largest struct leak_part or struct kept_blocks in it. */
	const void *heaviest;
	uint64_t heaviest_bytes;
};

static void row_add(GArray *rows, struct id_map *places, uint64_t key, struct census_row addend)
{
	uint32_t at = id_map_intern(places, key, rows->len);

	if (at == rows->len)
		g_array_set_size(rows, at + 1);

	struct census_row *row = &g_array_index(rows, struct census_row, at);

	block_sum_add(&row->all, addend.all);
	block_sum_add(&row->part, addend.part);
	if (addend.all.bytes >= row->heaviest_bytes) {
		row->heaviest = addend.heaviest;
		row->heaviest_bytes = addend.all.bytes;
	}
}

static void row_close(struct json_writer *json, const struct census_row *row)
{
	json_open(json, "figures", '{');
	json_number(json, "bytes", row->all.bytes);
	json_number(json, "blocks", row->all.blocks);
	json_number(json, "part_bytes", row->part.bytes);
	json_number(json, "part_blocks", row->part.blocks);
	json_close(json, '}');
	json_close(json, '}');
}

void html_leaks_write(const struct html_finding_writer *writer)
{
	const struct site_table *heap = report_heap(writer->report);
	const GArray *parts = writer->report->leaks.parts;
	g_autoptr(GArray) rows = g_array_new(FALSE, TRUE, sizeof(struct census_row));
	struct id_map places = {0};

	for (guint i = 0; i < parts->len; i++) {
		const struct leak_part *part = &g_array_index(parts, struct leak_part, i);

		row_add(rows, &places, site_at(heap, part->first_site)->line,
			(struct census_row){
				.all = part->all, .part = part->indirect, .heaviest = part});
	}
	id_map_clear(&places);
	if (!rows->len)
		return;
	html_finding_open(writer, "leaks", true);
	json_open(writer->json, "rows", '[');
	for (guint i = 0; i < rows->len; i++) {
		const struct census_row *row = &g_array_index(rows, struct census_row, i);
		const struct leak_part *part = row->heaviest;

		html_finding_open_site(writer, site_at(heap, part->first_site));
		row_close(writer->json, row);
	}
	html_finding_close(writer);
}

static void keeper_row_write(const struct html_finding_writer *writer, const struct census_row *row)
{
	const struct report *report = writer->report;
	const struct kept_blocks *holding = row->heaviest;
	g_autoptr(GString) text = g_string_new(NULL);

	html_finding_open_site(writer, site_at(report_heap(report), holding->site));
	leak_list_append_keeper(text, keepers_get(report->leaks.keepers, holding->keeper));
	json_string(writer->json, "keeper", text->str);
	leak_list_append_way(g_string_truncate(text, 0), report, holding);
	json_string(writer->json, "way", text->str);
	row_close(writer->json, row);
}

void html_keepers_write(const struct html_finding_writer *writer)
{
	const struct site_table *heap = report_heap(writer->report);
	const GArray *holdings = writer->report->leaks.holdings;
	g_autoptr(GArray) rows = g_array_new(FALSE, TRUE, sizeof(struct census_row));
	struct id_map places = {0};

	for (guint i = 0; i < holdings->len; i++) {
		const struct kept_blocks *holding = &g_array_index(holdings, struct kept_blocks, i);
		const struct site *site = site_at(heap, holding->site);

		if (!site_figures(site).runtime_blocks)
			row_add(rows, &places, id_pair(holding->keeper, site->line),
				(struct census_row){.all = holding->all,
						    .part = holding->shared,
						    .heaviest = holding});
	}
	id_map_clear(&places);
	if (!rows->len)
		return;
	html_finding_open(writer, "keepers", true);
	json_open(writer->json, "rows", '[');
	for (guint i = 0; i < rows->len; i++)
		keeper_row_write(writer, &g_array_index(rows, struct census_row, i));
	html_finding_close(writer);
}
