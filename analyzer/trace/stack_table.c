#include "analyzer/trace/stack_table.h"

/* A stack's first children are in a list, which is smaller than a hash table and more often cached.
 */
#define LINKED_CHILDREN 8

/* An id of 0 stands for none. */
struct stack_links {
	uint64_t first_child : STACK_ID_BITS;
	uint64_t next_sibling : STACK_ID_BITS;
	uint64_t depth : 12;
};

struct stack_table *stack_table_create(void)
{
	struct stack_table *table = g_new0(struct stack_table, 1);

	table->nodes = g_array_new(FALSE, FALSE, sizeof(struct stack_node));
	table->links = g_array_new(FALSE, TRUE, sizeof(struct stack_links));
	table->locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	table->location_ids = g_hash_table_new_full(location_hash, location_equal, g_free, NULL);
	for (uint32_t id = 0; id < WIRE_FIRST_STACK; id++) {
		struct stack_node root = {.stop = MIN(id, WIRE_STOP_MISSING)};

		g_array_append_val(table->nodes, root);
	}
	g_array_set_size(table->links, WIRE_FIRST_STACK);
	return table;
}

void stack_table_destroy(struct stack_table *table)
{
	g_array_unref(table->nodes);
	g_array_unref(table->locations);
	g_hash_table_unref(table->location_ids);
	stack_table_seal(table);
	g_free(table);
}

void stack_table_seal(struct stack_table *table)
{
	g_clear_pointer(&table->links, g_array_unref);
	id_map_clear(&table->unlinked);
}

uint32_t stack_table_count(const struct stack_table *table)
{
	return table->nodes->len;
}

uint32_t stack_table_location_count(const struct stack_table *table)
{
	return table->locations->len;
}

const struct location *stack_table_location(const struct stack_table *table, uint32_t location)
{
	return &g_array_index(table->locations, struct location, location);
}

uint32_t stack_table_add_location(struct stack_table *table, const struct location *location)
{
	if (table->on_module && location->module)
		table->on_module(location->module, table->on_module_data);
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

static struct stack_links *links_at(const struct stack_table *table, uint32_t stack)
{
	return &g_array_index(table->links, struct stack_links, stack);
}

uint32_t stack_table_push(struct stack_table *table, uint32_t parent, uint32_t location)
{
	struct stack_links *caller = links_at(table, parent);
	uint32_t stack = caller->first_child;
	int passed = 0;

	for (; stack && stack_table_leaf(table, stack) != location; passed++)
		stack = links_at(table, stack)->next_sibling;
	if (passed == LINKED_CHILDREN)
		stack = id_map_find(&table->unlinked, id_pair(parent, location));
	if (stack)
		return stack;

	struct stack_node node = {parent, stack_table_stop(table, parent), location};
	struct stack_links links = {.depth = caller->depth + 1};

	stack = table->nodes->len;
	if (links.depth > STACK_MAX_DEPTH || stack == STACK_MAX_COUNT) {
		table->overflowed = true;
		return WIRE_STOP_MISSING;
	}
	if (passed == LINKED_CHILDREN) {
		id_map_insert(&table->unlinked, id_pair(parent, location), stack);
	} else {
		links.next_sibling = caller->first_child;
		caller->first_child = stack;
	}
	g_array_append_val(table->nodes, node);
	g_array_append_val(table->links, links);
	return stack;
}

bool stack_table_overflowed(const struct stack_table *table)
{
	return table->overflowed;
}
