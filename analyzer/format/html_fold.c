#include "analyzer/format/html_fold.h"

#include <math.h>

#include "analyzer/format/html_figures.h"

/* What a site and a cell cost, in the budget's numbers. A stack's node and an item cost 1. */
#define SITE_COST 3
#define CELL_COST 3
/* The search for the least weight that is kept is among these powers of two. */
#define LEAST_EXPONENT (-32)
#define GREATEST_EXPONENT 32

struct folder {
	const struct site_table *table;
	const struct stack_table *stacks;
	uint32_t stack_count;
	const uint32_t *groups;
	/** By stack: the weight of the sites that pass through it. */
	float *weights;
	/** By site: the part of its stack that is outside the blamed location. */
	uint32_t *callers;
};

/* Sets @highs, by site, to about the most that it held, so that a spike keeps its stacks. */
static void highs_measure(const struct site_table *table, uint64_t *highs)
{
	const struct activity *activity = table->ledger->activity;
	uint64_t *held = g_new0(uint64_t, table->sites->len);
	const enum activity_column columns[] = {ACTIVITY_CHANGE, ACTIVITY_EXCESS};

	for (uint32_t slice = 0; slice < activity_slice_count(activity); slice++) {
		for (size_t c = 0; c < G_N_ELEMENTS(columns); c++) {
			const GArray *items = activity_slice(activity, slice)->columns[columns[c]];

			for (guint i = 0; i < items->len; i++) {
				const struct activity_item *item =
					&g_array_index(items, struct activity_item, i);
				uint32_t site = table->site_of_cell[item->cell];
				uint64_t bytes = held[site] + item->amount;

				if (columns[c] == ACTIVITY_CHANGE)
					held[site] = bytes;
				highs[site] = MAX((int64_t)highs[site], (int64_t)bytes);
			}
		}
	}
	g_free(held);
}

static float share(uint64_t part, uint64_t whole)
{
	return whole ? (float)part / (float)whole : 0;
}

/* A site weighs as much as its largest share of any figure. */
static void stacks_weigh(struct folder *folder, struct resolver *resolver)
{
	const struct site_table *table = folder->table;
	uint64_t *highs = g_new0(uint64_t, table->sites->len);

	if (table->ledger->activity)
		highs_measure(table, highs);
	for (guint id = 0; id < table->sites->len; id++) {
		const struct site *site = site_at(table, id);
		struct figures figures = site_figures(site);
		float weight = share(highs[id], table->total.peak_bytes);

		for (const struct html_figure *figure = html_figures; figure->name; figure++)
			weight = fmaxf(weight, share(html_figure_of(figure, &figures),
						     html_figure_of(figure, &table->total)));
		folder->weights[site->stack] += weight;
		folder->callers[id] = resolver_blame(resolver, site->stack).callers.stack;
	}
	for (uint32_t stack = folder->stack_count; stack_has_frames(--stack);)
		folder->weights[stack_table_parent(folder->stacks, stack)] +=
			folder->weights[stack];
	g_free(highs);
}

/* Sets @anchors, by stack, to its longest outer part that is heavy enough. */
static void anchors_find(const struct folder *folder, float least, uint32_t *anchors)
{
	for (uint32_t stack = 0; stack < folder->stack_count; stack++)
		anchors[stack] = !stack_has_frames(stack) || folder->weights[stack] >= least
					 ? stack
					 : anchors[stack_table_parent(folder->stacks, stack)];
}

/* Folds the stacks that weigh less than @least. */
static void fold_make(struct html_fold *fold, const struct folder *folder, float least)
{
	const struct site_table *table = folder->table;
	uint32_t *anchors = g_new(uint32_t, folder->stack_count);
	uint32_t *page_site_of = g_new(uint32_t, (size_t)table->sites->len + 1);
	struct id_map kinds = {0};
	struct id_map places = {0};

	anchors_find(folder, least, anchors);
	fold->sites = g_array_new(FALSE, FALSE, sizeof(struct html_site));
	for (uint32_t id = 0; id < table->sites->len; id++) {
		const struct site *site = site_at(table, id);
		uint32_t anchor = anchors[site->stack];
		struct html_site fresh = {id, 0, anchor,
					  stack_has_frames(anchor) && anchor > folder->callers[id]};
		uint32_t place = fold->sites->len;

		if (anchor != site->stack) {
			uint32_t group = folder->groups ? folder->groups[id] : 0;
			uint32_t kind = id_map_intern(
				&kinds, id_pair(site->line, 2 * group + fresh.has_line),
				kinds.count);

			place = id_map_intern(&places, id_pair(kind, anchor), place);
		}
		if (place == fold->sites->len)
			g_array_append_val(fold->sites, fresh);
		g_array_index(fold->sites, struct html_site, place).folded_count +=
			anchor != site->stack;
		page_site_of[id] = place;
	}
	html_cells_init(&fold->cells, table, page_site_of);
	id_map_clear(&kinds);
	id_map_clear(&places);
	g_free(page_site_of);
	g_free(anchors);
}

static bool fold_fits(const struct html_fold *fold, const struct folder *folder, uint64_t budget)
{
	const struct activity *activity = folder->table->ledger->activity;
	bool *is_used = g_new0(bool, folder->stack_count);
	g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(struct activity_item));
	uint64_t cost = (uint64_t)fold->sites->len * SITE_COST +
			(uint64_t)fold->cells.list->len * CELL_COST;

	for (guint i = 0; cost <= budget && i < fold->sites->len; i++) {
		uint32_t stack = g_array_index(fold->sites, struct html_site, i).stack;

		for (; stack_has_frames(stack) && !is_used[stack]; cost++) {
			is_used[stack] = true;
			stack = stack_table_parent(folder->stacks, stack);
		}
	}
	for (uint32_t i = 0; activity && cost <= budget && i < activity_slice_count(activity); i++)
		for (int column = 0; column < ACTIVITY_COLUMN_COUNT; column++) {
			html_cells_collect(&fold->cells, i, column, items);
			cost += items->len;
		}
	g_free(is_used);
	return cost <= budget;
}

/* Makes @fold unless it would be over @budget. */
static bool fold_try(struct html_fold *fold, const struct folder *folder, float least,
		     uint64_t budget)
{
	fold_make(fold, folder, least);
	if (fold_fits(fold, folder, budget))
		return true;
	html_fold_deinit(fold);
	return false;
}

/* Bisects for the least folding that fits. If none does, it folds all that it can. */
static void fold_search(struct html_fold *fold, const struct folder *folder, uint64_t budget)
{
	int too_little = LEAST_EXPONENT;
	int enough = GREATEST_EXPONENT;

	while (enough - too_little > 1) {
		int middle = (too_little + enough) / 2;

		if (fold_try(fold, folder, ldexpf(1, middle), budget)) {
			html_fold_deinit(fold);
			enough = middle;
		} else {
			too_little = middle;
		}
	}
	fold_make(fold, folder, ldexpf(1, enough));
}

void html_fold_init(struct html_fold *fold, const struct site_table *table,
		    struct resolver *resolver, const struct html_fold_options *options)
{
	uint32_t stack_count = MAX(stack_table_count(resolver->stacks), WIRE_FIRST_STACK);
	g_autofree float *weights = g_new0(float, stack_count);
	g_autofree uint32_t *callers = g_new0(uint32_t, table->sites->len);
	struct folder folder = {table,           resolver->stacks, stack_count,
				options->groups, weights,          callers};

	if ((uint64_t)table->sites->len * (SITE_COST + CELL_COST) <= options->budget &&
	    fold_try(fold, &folder, 0, options->budget))
		return;
	stacks_weigh(&folder, resolver);
	fold_search(fold, &folder, options->budget);
}

void html_fold_deinit(struct html_fold *fold)
{
	g_array_unref(fold->sites);
	html_cells_deinit(&fold->cells);
}
