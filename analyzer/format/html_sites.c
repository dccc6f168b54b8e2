#include "analyzer/format/html_sites.h"

#include "analyzer/format/html_figures.h"
#include "analyzer/format/html_list.h"
#include "analyzer/format/text.h"

enum {
	SITE_NODE,
	SITE_THROUGH,
	SITE_BLAMED,
	SITE_FOLDED,
	SITE_FIELDS
};

uint64_t html_sites_budget(const struct format_options *options, unsigned parts)
{
	return options->top ? HTML_FOLD_BUDGET / parts : UINT64_MAX;
}

static void sites_write(struct json_writer *json, struct html_stacks *stacks,
			const struct html_fold *fold)
{
	static const char *const keys[SITE_FIELDS] = {"nodes", "throughs", "blamed", "folded"};
	g_autoptr(GString) text = g_string_new(NULL);
	GArray *lists[SITE_FIELDS];

	for (int field = 0; field < SITE_FIELDS; field++)
		lists[field] = html_list_create();
	for (guint i = 0; i < fold->sites->len; i++) {
		const struct html_site *entry = &g_array_index(fold->sites, struct html_site, i);
		const struct site *site = site_at(fold->cells.table, entry->sample);
		struct blame blame = resolver_blame(stacks->resolver, site->stack);

		if (entry->folded_count) {
			html_list_add(lists[SITE_NODE],
				      html_stacks_folded(stacks, entry->stack,
							 entry->has_line ? NULL : blame.line));
		} else {
			html_list_add(lists[SITE_NODE], html_stacks_node(stacks, site->stack));
			text_append_through(text, &blame, site->op_type);
		}
		html_list_add(lists[SITE_THROUGH], html_stacks_string(stacks, text));
		html_list_add(lists[SITE_BLAMED], html_stacks_frame(stacks, blame.line));
		html_list_add(lists[SITE_FOLDED], entry->folded_count);
	}
	json_open(json, "sites", '{');
	for (int field = 0; field < SITE_FIELDS; field++)
		html_list_write(json, keys[field], lists[field]);
	json_close(json, '}');
}

/* Returns, by the number of a test's run, its place among the tests; -1 for no run. */
static int32_t *runs_place(const struct test_table *tests)
{
	int32_t *places = g_new(int32_t, tests->runs->len + 1);

	places[0] = -1;
	for (guint i = 0; i < tests->tests->len; i++) {
		const GPtrArray *runs = test_at(tests, i)->runs;

		for (guint at = 0; at < runs->len; at++)
			places[((const struct report_run *)runs->pdata[at])->run->number] =
				(int32_t)i;
	}
	return places;
}

static void cells_write(struct json_writer *json, const struct report *report,
			const struct html_cells *cells)
{
	int32_t *test_of_run = runs_place(&report->tests);
	GArray *sites = html_list_create();
	GArray *threads = html_list_create();
	GArray *tests = html_list_create();

	for (guint i = 0; i < cells->list->len; i++) {
		const struct html_cell *entry = &g_array_index(cells->list, struct html_cell, i);
		const struct cell_owner *owner = ledger_owner(cells->table->ledger, entry->sample);

		html_list_add(sites, entry->site);
		html_list_add(threads, owner->thread->index);
		html_list_add(tests, test_of_run[owner->test]);
	}
	json_open(json, "cells", '{');
	html_list_write(json, "sites", sites);
	html_list_write(json, "threads", threads);
	html_list_write(json, "tests", tests);
	json_close(json, '}');
	g_free(test_of_run);
}

static void totals_write(struct json_writer *json, const struct report *report,
			 const struct html_cells *cells)
{
	const struct site_table *table = cells->table;
	struct figures *sums = g_new0(struct figures, cells->list->len);

	for (guint id = 0; id < table->ledger->cells->len; id++)
		site_table_add_cell_to(&sums[cells->cell_of[id]], table, id);
	json_open(json, "totals", '{');
	for (const struct html_figure *figure = html_figures; figure->name; figure++) {
		if (!html_figure_is_known(figure, report, table))
			continue;

		GArray *list = html_list_create();

		for (guint i = 0; i < cells->list->len; i++)
			html_list_add(list, (int64_t)html_figure_of(figure, &sums[i]));
		html_list_write(json, figure->name, list);
	}
	json_close(json, '}');
	g_free(sums);
}

void html_sites_write(struct json_writer *json, struct html_stacks *stacks,
		      const struct report *report, const struct html_fold *fold)
{
	sites_write(json, stacks, fold);
	cells_write(json, report, &fold->cells);
	totals_write(json, report, &fold->cells);
}
