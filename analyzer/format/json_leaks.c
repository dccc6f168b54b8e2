#include "analyzer/format/json_leaks.h"

static void holding_write(struct json_report *writer, const struct kept_blocks *holding)
{
	const struct leaks *leaks = &writer->report->leaks;
	const struct root_keeper *keeper = keepers_get(leaks->keepers, holding->keeper);
	g_autoptr(GArray) sites = holding_way(leaks, report_heap(writer->report), holding);
	struct json_writer *json = &writer->json;

	json_open(json, NULL, '{');
	json_string(json, "root", keeper->name);
	json_string(json, "kind", keeper_kind_name(keeper->kind));
	if (!keeper->name)
		json_string(json, "description", keeper->description);
	json_string(json, "module", keeper->module);
	json_string(json, "file", keeper->file);
	if (keeper->line)
		json_number(json, "line", keeper->line);
	else
		json_string(json, "line", NULL);
	json_open(json, "through", '[');
	for (guint i = 0; i < sites->len; i++)
		json_number(json, NULL, g_array_index(sites, uint32_t, i));
	json_close(json, ']');
	json_number(json, "blocks", holding->all.blocks);
	json_number(json, "bytes", holding->all.bytes);
	json_number(json, "shared_blocks", holding->shared.blocks);
	json_number(json, "shared_bytes", holding->shared.bytes);
	json_close(json, '}');
}

void json_leaks_write_keepers(struct json_report *writer, uint32_t site)
{
	guint count;
	const struct kept_blocks *holdings = leaks_of_site(&writer->report->leaks, site, &count);

	if (!site_figures(site_at(report_heap(writer->report), site)).reachable_blocks)
		return;
	json_open(&writer->json, "kept_by", '[');
	for (guint i = 0; i < count; i++)
		holding_write(writer, &holdings[i]);
	json_close(&writer->json, ']');
}

void json_leaks_write(struct json_report *writer)
{
	const struct leaks *leaks = &writer->report->leaks;
	struct json_writer *json = &writer->json;

	if (!leaks->has_census)
		return;
	json_open(json, "leaks", '[');
	for (guint i = 0; i < leaks->parts->len; i++) {
		const struct leak_part *part = &g_array_index(leaks->parts, struct leak_part, i);

		json_open(json, NULL, '{');
		json_number(json, "first_site", part->first_site);
		json_number(json, "site", part->site);
		json_number(json, "blocks", part->all.blocks);
		json_number(json, "bytes", part->all.bytes);
		json_close(json, '}');
	}
	json_close(json, ']');
}
