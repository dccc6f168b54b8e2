#include "analyzer/format/html_activity.h"

#include "analyzer/format/html_figures.h"
#include "analyzer/format/html_list.h"

/* Becomes a `Sparse`. */
struct sparse {
	GArray *counts;
	GArray *steps;
	GArray *amounts;
};

static struct sparse sparse_make(void)
{
	return (struct sparse){html_list_create(), html_list_create(), html_list_create()};
}

static int item_compare(const void *left, const void *right)
{
	uint32_t a = ((const struct activity_item *)left)->cell;
	uint32_t b = ((const struct activity_item *)right)->cell;

	return (a > b) - (a < b);
}

static void sparse_add_slice(struct sparse *sparse, GArray *items)
{
	uint32_t last = 0;

	g_array_sort(items, item_compare);
	html_list_add(sparse->counts, items->len);
	for (guint i = 0; i < items->len; i++) {
		const struct activity_item *item = &g_array_index(items, struct activity_item, i);

		html_list_add(sparse->steps, item->cell - last);
		html_list_add(sparse->amounts, item->amount);
		last = item->cell;
	}
}

static void sparse_write(struct json_writer *json, const char *key, struct sparse *sparse)
{
	json_open(json, key, '{');
	html_list_write(json, "counts", sparse->counts);
	html_list_write(json, "steps", sparse->steps);
	html_list_write(json, "amounts", sparse->amounts);
	json_close(json, '}');
}

static void column_write(struct json_writer *json, const char *key, const struct html_cells *cells,
			 enum activity_column column, bool is_count)
{
	g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(struct activity_item));
	struct sparse sparse = sparse_make();
	/* What rounding drops goes to the next item, so that sums of estimates stay unbiased. */
	uint64_t carry = WEIGHT_ONE / 2;

	for (uint32_t i = 0; i < activity_slice_count(cells->table->ledger->activity); i++) {
		html_cells_collect(cells, i, column, items);
		for (guint at = 0; is_count && at < items->len; at++) {
			int64_t *amount = &g_array_index(items, struct activity_item, at).amount;

			carry += *amount;
			*amount = (int64_t)(carry / WEIGHT_ONE);
			carry %= WEIGHT_ONE;
		}
		sparse_add_slice(&sparse, items);
	}
	sparse_write(json, key, &sparse);
}

static void tracks_write(struct json_writer *json, const struct test_table *tests,
			 const GArray *tracks)
{
	g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
	GArray *list = html_list_create();

	for (guint i = 0; i < tests->tests->len; i++)
		g_hash_table_insert(places, (void *)test_at(tests, i)->name,
				    GUINT_TO_POINTER(i + 1));
	for (guint i = 0; i < tracks->len; i++) {
		const struct activity_track *track =
			&g_array_index(tracks, struct activity_track, i);
		void *place = track->test ? g_hash_table_lookup(places, track->test) : NULL;

		html_list_add(list, (int32_t)track->process);
		html_list_add(list, (int32_t)track->thread);
		html_list_add(list, GPOINTER_TO_INT(place) - 1);
	}
	html_list_write(json, "tracks", list);
}

static void highs_write(struct json_writer *json, const struct activity *activity, int64_t begin_ns)
{
	g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(struct activity_item));
	struct sparse sparse = sparse_make();

	for (uint32_t slice = 0; slice < activity_slice_count(activity); slice++) {
		const GArray *highs = activity_slice(activity, slice)->highs;
		uint64_t edge_ns = (uint64_t)begin_ns + activity_edge_ns(activity, slice);

		g_array_set_size(items, 0);
		for (guint i = 0; i < highs->len; i++) {
			const struct activity_high *high =
				&g_array_index(highs, struct activity_high, i);
			struct activity_item item = {high->track,
						     (int64_t)((uint64_t)high->time_ns - edge_ns)};

			if (item.amount >= 0)
				g_array_append_val(items, item);
		}
		sparse_add_slice(&sparse, items);
	}
	sparse_write(json, "highs", &sparse);
}

void html_activity_write(struct json_writer *json, const struct report *report,
			 const struct html_cells *cells)
{
	const struct activity *activity = cells->table->ledger->activity;
	bool is_heap = cells->table == report_heap(report);

	json_open(json, "activity", '{');
	json_open(json, "edges", '[');
	for (uint32_t i = 0; i <= activity_slice_count(activity); i++)
		json_number(json, NULL, activity_edge_ns(activity, i));
	json_close(json, ']');
	column_write(json, "change", cells, ACTIVITY_CHANGE, false);
	json_open(json, "excess", '[');
	for (int view = 0; view < VIEW_COUNT; view++)
		column_write(json, NULL, cells, ACTIVITY_EXCESS + view, false);
	json_close(json, ']');
	json_open(json, "figures", '{');
	for (const struct html_figure *figure = html_figures; figure->name; figure++)
		if (figure->column != NO_COLUMN && (is_heap || !figure->is_dated_by_heap) &&
		    html_figure_is_known(figure, report, cells->table))
			column_write(json, figure->name, cells, figure->column, figure->is_count);
	json_close(json, '}');
	tracks_write(json, &report->tests, activity_tracks(activity));
	highs_write(json, activity, report->profile->begin_ns);
	json_close(json, '}');
}
