#include "analyzer/heap/leak_findings.h"

#include "analyzer/heap/ledger.h"

/* An interpreter's objects would otherwise have nearly a way each. */
#define MAX_WAY_LENGTH 6

void leak_findings_init(struct leak_findings *findings)
{
	*findings = (struct leak_findings){
		.ways = g_array_new(FALSE, FALSE, sizeof(struct keeper_way)),
		.groups = g_array_new(FALSE, FALSE, sizeof(struct block_group)),
		.outcomes = g_byte_array_new(),
	};
	warning_list_init(&findings->faults);
}

void leak_findings_deinit(struct leak_findings *findings)
{
	g_array_unref(findings->ways);
	g_array_unref(findings->groups);
	g_byte_array_unref(findings->outcomes);
	warning_list_deinit(&findings->faults);
	id_map_clear(&findings->way_ids);
	for (size_t i = 0; i < G_N_ELEMENTS(findings->group_ids); i++)
		id_map_clear(&findings->group_ids[i]);
}

static uint32_t way_intern(struct leak_findings *findings, struct keeper_way way, uint32_t step)
{
	uint32_t id =
		id_map_intern(&findings->way_ids, id_pair(way.parent, step), findings->ways->len);

	if (id == findings->ways->len)
		g_array_append_val(findings->ways, way);
	return id;
}

uint32_t keeper_way_begin(struct leak_findings *findings, uint32_t keeper)
{
	return way_intern(findings, (struct keeper_way){keeper, ID_NONE, ID_NONE, 0}, keeper);
}

uint32_t keeper_way_extend(struct leak_findings *findings, const struct ledger *heap, uint32_t way,
			   uint32_t cell)
{
	const struct keeper_way *last = keeper_way_at(findings, way);

	if (cell == ID_NONE || last->length == MAX_WAY_LENGTH)
		return way;

	uint32_t stack = ledger_cell(heap, cell)->stack;

	for (const struct keeper_way *step = last; step->length;
	     step = keeper_way_at(findings, step->parent))
		if (ledger_cell(heap, step->cell)->stack == stack)
			return way;
	return way_intern(findings, (struct keeper_way){last->keeper, way, cell, last->length + 1},
			  stack);
}

struct block_group *block_group_find(struct leak_findings *findings, enum block_class class,
				     uint32_t cell, uint32_t origin)
{
	GArray *groups = findings->groups;
	uint32_t id =
		id_map_intern(&findings->group_ids[class], id_pair(cell, origin), groups->len);

	if (id == groups->len)
		g_array_append_vals(groups, &(struct block_group){class, cell, origin, {0}, {0}},
				    1);
	return &g_array_index(groups, struct block_group, id);
}
