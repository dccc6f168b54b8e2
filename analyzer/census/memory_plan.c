#include "analyzer/census/memory_plan.h"

#define WORD_MASK (~(uint64_t)7)

void memory_plan_init(struct memory_plan *plan)
{
	plan->marks = g_array_new(FALSE, FALSE, sizeof(struct plan_mark));
	plan->loose_values = g_array_new(FALSE, FALSE, sizeof(struct loose_value));
}

void memory_plan_deinit(struct memory_plan *plan)
{
	g_array_unref(plan->marks);
	g_array_unref(plan->loose_values);
}

static void area_advance(struct census_area *area, uint64_t start)
{
	if (area->module && area->kind != AREA_STACK)
		area->place += start - area->start;
	area->start = start;
}

void memory_plan_mark(struct memory_plan *plan, struct census_area area, uint64_t end)
{
	struct plan_mark mark = {area, end & WORD_MASK};

	area_advance(&mark.area, (area.start + ~WORD_MASK) & WORD_MASK);
	if (area.start <= mark.area.start && mark.area.start < mark.end)
		g_array_append_val(plan->marks, mark);
}

void memory_plan_add_value(struct memory_plan *plan, struct census_area area, uint64_t value)
{
	struct loose_value loose = {area, value};

	loose.area.start = 0;
	g_array_append_val(plan->loose_values, loose);
}

/* Where a mark begins or ends. */
struct mark_edge {
	uint64_t address;
	const struct plan_mark *mark;
};

static int edge_compare(const void *left, const void *right)
{
	uint64_t a = ((const struct mark_edge *)left)->address;
	uint64_t b = ((const struct mark_edge *)right)->address;

	return (a > b) - (a < b);
}

static int age_compare(const void *left, const void *right)
{
	return (left > right) - (left < right);
}

void memory_plan_flatten(struct memory_plan *plan)
{
	g_autoptr(GArray) marks = g_steal_pointer(&plan->marks);
	g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(struct mark_edge));
	g_autoptr(GTree) open = g_tree_new(age_compare);

	plan->marks = g_array_new(FALSE, FALSE, sizeof(struct plan_mark));
	for (guint i = 0; i < marks->len; i++) {
		const struct plan_mark *mark = &g_array_index(marks, struct plan_mark, i);
		const struct mark_edge both[] = {{mark->area.start, mark}, {mark->end, mark}};

		g_array_append_vals(edges, both, G_N_ELEMENTS(both));
	}
	g_array_sort(edges, edge_compare);
	for (guint i = 0; i + 1 < edges->len; i++) {
		const struct mark_edge *edge = &g_array_index(edges, struct mark_edge, i);

		if (!g_tree_remove(open, edge->mark))
			g_tree_insert(open, (void *)edge->mark, NULL);
		if (edge[1].address == edge->address || !g_tree_nnodes(open))
			continue;

		struct plan_mark piece =
			*(const struct plan_mark *)g_tree_node_key(g_tree_node_last(open));

		area_advance(&piece.area, edge->address);
		piece.end = edge[1].address;
		if (piece.area.kind != AREA_IGNORED)
			g_array_append_val(plan->marks, piece);
	}
}
