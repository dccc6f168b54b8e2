#include "analyzer/trace/stack_table.h"

#include <glib.h>

#include "analyzer/base/id_map.h"

struct stack_node {
	uint32_t parent;
	uint32_t location;
	uint16_t depth;
	uint8_t stop;
};

struct stack_table {
	/** Of struct stack_node. */
	GArray *nodes;
	/** From a parent and a location to the stack. */
	struct id_map children;
	/** Of struct location. */
	GArray *locations;
	/** From a struct location to its id. */
	GHashTable *location_ids;
	bool overflowed;
};

struct stack_table *stack_table_create(void)
{
	struct stack_table *table = g_new0(struct stack_table, 1);

	table->nodes = g_array_new(FALSE, FALSE, sizeof(struct stack_node));
	table->locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	table->location_ids = g_hash_table_new_full(location_hash, location_equal, g_free, NULL);
	for (uint32_t id = 0; id < WIRE_FIRST_STACK; id++) {
		struct stack_node root = {.stop = MIN(id, WIRE_STOP_MISSING)};

		g_array_append_val(table->nodes, root);
	}
	return table;
}

void stack_table_destroy(struct stack_table *table)
{
	g_array_unref(table->nodes);
	g_array_unref(table->locations);
	g_hash_table_unref(table->location_ids);
	id_map_clear(&table->children);
	g_free(table);
}

static const struct stack_node *node_at(const struct stack_table *table, uint32_t stack)
{
	return &g_array_index(table->nodes, struct stack_node, stack);
}

uint32_t stack_table_count(const struct stack_table *table)
{
	return table->nodes->len;
}

uint32_t stack_table_location_count(const struct stack_table *table)
{
	return table->locations->len;
}

uint32_t stack_table_leaf(const struct stack_table *table, uint32_t stack)
{
	return node_at(table, stack)->location;
}

uint32_t stack_table_parent(const struct stack_table *table, uint32_t stack)
{
	return node_at(table, stack)->parent;
}

enum wire_stop stack_table_stop(const struct stack_table *table, uint32_t stack)
{
	return node_at(table, stack)->stop;
}

const struct location *stack_table_location(const struct stack_table *table, uint32_t location)
{
	return &g_array_index(table->locations, struct location, location);
}

uint32_t stack_table_add_location(struct stack_table *table, const struct location *location)
{
	g_array_append_vals(table->locations, location, 1);
	return table->locations->len - 1;
}

void stack_table_change_location(struct stack_table *table, uint32_t id,
				 const struct location *location)
{
	g_array_index(table->locations, struct location, id) = *location;
}

uint32_t stack_table_intern_location(struct stack_table *table, const struct location *location)
{
	void *known;

	if (g_hash_table_lookup_extended(table->location_ids, location, NULL, &known))
		return GPOINTER_TO_UINT(known);

	uint32_t id = stack_table_add_location(table, location);

	g_hash_table_insert(table->location_ids, g_memdup2(location, sizeof(*location)),
			    GUINT_TO_POINTER(id));
	return id;
}

uint32_t stack_table_push(struct stack_table *table, uint32_t parent, uint32_t location)
{
	uint64_t key = (uint64_t)parent << 32 | location;
	uint32_t stack = id_map_find(&table->children, key);

	if (stack)
		return stack;

	const struct stack_node *caller = node_at(table, parent);
	struct stack_node node = {parent, location, caller->depth + 1, caller->stop};

	stack = table->nodes->len;
	if (node.depth > STACK_MAX_DEPTH || stack == STACK_MAX_COUNT) {
		table->overflowed = true;
		return WIRE_STOP_MISSING;
	}
	g_array_append_val(table->nodes, node);
	id_map_insert(&table->children, key, stack);
	return stack;
}

bool stack_table_overflowed(const struct stack_table *table)
{
	return table->overflowed;
}
