#include "analyzer/compare/suspects.h"

#include "analyzer/report/test_code.h"

struct suspect_table {
	GPtrArray *suspects;
	struct id_map by_line;
	/** By suspect and function: its place among that suspect's `functions`. */
	struct id_map function_places;
};

static void suspect_destroy(void *item)
{
	struct suspect *suspect = item;

	g_array_unref(suspect->accounts);
	g_array_unref(suspect->functions);
	g_free(suspect);
}

static void share_add(GArray *shares, guint place, guint index, const struct costs *costs)
{
	struct share fresh = {.index = index};

	if (place == shares->len)
		g_array_append_val(shares, fresh);
	costs_add(&g_array_index(shares, struct share, place).costs, costs);
}

static void frame_charge(struct suspect_table *table, const struct report_frame *frame, guint depth,
			 guint account, const struct charge *charge)
{
	uint32_t id = id_map_intern(&table->by_line, frame ? frame->line_id : ID_NONE,
				    table->suspects->len);

	if (id == table->suspects->len) {
		struct suspect fresh = {frame, g_array_new(FALSE, FALSE, sizeof(struct share)),
					g_array_new(FALSE, FALSE, sizeof(struct share)),
					.depth = depth};

		g_ptr_array_add(table->suspects, g_memdup2(&fresh, sizeof(fresh)));
	}

	struct suspect *suspect = table->suspects->pdata[id];
	GArray *accounts = suspect->accounts;

	/* Recursion has a line in the stack more than once. */
	if (suspect->last_charge == charge)
		return;
	suspect->last_charge = charge;
	suspect->depth = MIN(suspect->depth, depth);
	suspect->leaks |= !depth && charge->costs.of[COST_UNFREED_BLOCKS];
	costs_add(&suspect->total, &charge->costs);
	for (enum cost cost = 0; cost < COST_COUNT; cost++)
		if (!suspect->heaviest[cost] ||
		    charge->costs.of[cost] > suspect->heaviest[cost]->costs.of[cost])
			suspect->heaviest[cost] = charge;

	bool has_account =
		accounts->len &&
		g_array_index(accounts, struct share, accounts->len - 1).index == account;

	share_add(accounts, accounts->len - has_account, account, &charge->costs);
	share_add(suspect->functions,
		  id_map_intern(&table->function_places, id_pair(id, charge->function),
				suspect->functions->len),
		  charge->function, &charge->costs);
}

GPtrArray *suspects_collect(struct resolver *resolver, const GArray *accounts)
{
	struct suspect_table table = {.suspects = g_ptr_array_new_with_free_func(suspect_destroy)};

	for (guint account = 0; account < accounts->len; account++) {
		const GArray *charges = g_array_index(accounts, struct account, account).charges;

		for (guint i = 0; i < charges->len; i++) {
			const struct charge *charge = &g_array_index(charges, struct charge, i);
			struct blame blame = resolver_blame(resolver, charge->site->stack);
			const struct report_frame *frame = blame.line;
			guint depth = 0;

			do
				frame_charge(&table, frame, depth++, account, charge);
			while (frame && frame->rank != RANK_RUNTIME &&
			       (frame = blame_next_caller(&blame)) &&
			       !test_code_is_framework(frame));
		}
	}
	id_map_clear(&table.by_line);
	id_map_clear(&table.function_places);
	return table.suspects;
}
