#include "analyzer/format/html_cells.h"

void html_cells_init(struct html_cells *cells, const struct site_table *table,
		     const uint32_t *page_site_of)
{
	const struct ledger *ledger = table->ledger;
	struct id_map owners = {0};
	struct id_map places = {0};

	cells->table = table;
	cells->list = g_array_new(FALSE, FALSE, sizeof(struct html_cell));
	cells->cell_of = g_new(uint32_t, ledger->cells->len);
	for (uint32_t id = 0; id < ledger->cells->len; id++) {
		const struct cell_owner *user = ledger_owner(ledger, id);
		struct html_cell fresh = {id, page_site_of[table->site_of_cell[id]]};
		uint32_t owner = id_map_intern(&owners, id_pair(user->thread->index, user->test),
					       owners.count);

		cells->cell_of[id] =
			id_map_intern(&places, id_pair(owner, fresh.site), cells->list->len);
		if (cells->cell_of[id] == cells->list->len)
			g_array_append_val(cells->list, fresh);
	}
	cells->sums = g_new0(uint64_t, cells->list->len);
	id_map_clear(&owners);
	id_map_clear(&places);
}

void html_cells_deinit(struct html_cells *cells)
{
	g_array_unref(cells->list);
	g_free(cells->cell_of);
	g_free(cells->sums);
}

/* Blocks that are suppressed, or that an exec took away, were never freed and are not unfreed. */
static bool item_counts(const struct site_table *table, enum activity_column column, uint32_t cell)
{
	if (column != ACTIVITY_UNFREED_BYTES && column != ACTIVITY_UNFREED_BLOCKS)
		return true;

	struct figures figures = site_table_cell_figures(table, cell);

	return figures.unfreed_blocks || figures.unfreed_bytes;
}

static void column_add(const struct html_cells *cells, const struct activity_slice *slice,
		       enum activity_column column, int sign, GArray *items)
{
	const GArray *source = slice->columns[column];

	for (guint i = 0; i < source->len; i++) {
		const struct activity_item *item = &g_array_index(source, struct activity_item, i);
		struct activity_item fresh = {.cell = cells->cell_of[item->cell]};

		if (!item_counts(cells->table, column, item->cell))
			continue;
		if (!cells->sums[fresh.cell])
			g_array_append_val(items, fresh);
		cells->sums[fresh.cell] += sign * (uint64_t)item->amount;
	}
}

void html_cells_collect(const struct html_cells *cells, uint32_t slice, enum activity_column column,
			GArray *items)
{
	const struct activity_slice *source = activity_slice(cells->table->ledger->activity, slice);
	guint kept = 0;

	g_array_set_size(items, 0);
	column_add(cells, source, column, 1, items);
	if (column > ACTIVITY_EXCESS && column != ACTIVITY_EXCESS + VIEW_TEST)
		column_add(cells, source, column - 1, -1, items);
	for (guint i = 0; i < items->len; i++) {
		uint32_t cell = g_array_index(items, struct activity_item, i).cell;

		if (cells->sums[cell])
			g_array_index(items, struct activity_item, kept++) =
				(struct activity_item){cell, (int64_t)cells->sums[cell]};
		cells->sums[cell] = 0;
	}
	g_array_set_size(items, kept);
}
