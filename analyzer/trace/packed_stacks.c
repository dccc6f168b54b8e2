#include "analyzer/trace/packed_stacks.h"

#include <string.h>

void packed_stacks_init(struct packed_stacks *stacks, struct stack_table *table, int32_t pid)
{
	*stacks = (struct packed_stacks){
		.table = table,
		.pid = pid,
		.modules = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	};
}

void packed_stacks_deinit(struct packed_stacks *stacks)
{
	g_clear_pointer(&stacks->modules, g_hash_table_unref);
	g_clear_pointer(&stacks->nodes, g_free);
	g_clear_pointer(&stacks->ids, g_free);
	stacks->capacity = 0;
}

void packed_stacks_define_module(struct packed_stacks *stacks, uint32_t id,
				 const struct mapping *mapping)
{
	g_hash_table_insert(stacks->modules, GUINT_TO_POINTER(id),
			    g_memdup2(mapping, sizeof(*mapping)));
}

const struct mapping *packed_stacks_module(const struct packed_stacks *stacks, uint32_t id)
{
	return g_hash_table_lookup(stacks->modules, GUINT_TO_POINTER(id));
}

/* Fresh zeroed pages cost nothing until they are written, however high an id the trace claims. */
static void *array_grow(void *old, size_t old_bytes, size_t new_bytes)
{
	void *grown = g_malloc0(new_bytes);

	if (old)
		memcpy(grown, old, old_bytes);
	g_free(old);
	return grown;
}

static void capacity_ensure(struct packed_stacks *stacks, uint32_t count)
{
	size_t old = stacks->capacity;

	if (count <= old)
		return;
	stacks->capacity = MIN(MAX(count, 2 * old), WIRE_MAX_STACKS);
	stacks->nodes = array_grow(stacks->nodes, old * sizeof(*stacks->nodes),
				   stacks->capacity * sizeof(*stacks->nodes));
	stacks->ids = array_grow(stacks->ids, old * sizeof(*stacks->ids),
				 stacks->capacity * sizeof(*stacks->ids));
}

bool packed_stacks_define(struct packed_stacks *stacks, const uint8_t *data, size_t size,
			  uint64_t first_id, uint64_t count)
{
	struct packed_node nodes[WIRE_MAX_DATA_BYTES];

	if (first_id < WIRE_FIRST_STACK || count > G_N_ELEMENTS(nodes) ||
	    first_id > WIRE_MAX_STACKS - count ||
	    !packed_decode_stacks(data, size, first_id, count, nodes))
		return false;
	capacity_ensure(stacks, first_id + count);
	memcpy(stacks->nodes + first_id, nodes, count * sizeof(*nodes));
	return true;
}

/* Returns NULL unless @id is a frame whose definition and module are both known. */
static const struct packed_node *node_find(const struct packed_stacks *stacks, uint32_t id,
					   const struct mapping **mapping)
{
	static const struct mapping outside_modules;

	if (!stack_has_frames(id) || id >= stacks->capacity)
		return NULL;

	const struct packed_node *node = &stacks->nodes[id];

	*mapping = node->module ? packed_stacks_module(stacks, node->module) : &outside_modules;
	return *mapping && (node->address || node->module) ? node : NULL;
}

bool packed_stacks_resolve(struct packed_stacks *stacks, uint32_t id, uint32_t *stack)
{
	struct {
		uint32_t id;
		struct location location;
	} chain[STACK_MAX_DEPTH + 1];
	const struct packed_node *node;
	const struct mapping *mapping;
	size_t count = 0;

	while (count < G_N_ELEMENTS(chain) && !packed_stacks_cached(stacks, id) &&
	       (node = node_find(stacks, id, &mapping))) {
		chain[count].id = id;
		chain[count++].location =
			(struct location){.module = mapping->module,
					  .address = node->address,
					  .pid = mapping->module ? 0 : stacks->pid};
		id = node->parent;
	}

	uint32_t known = packed_stacks_cached(stacks, id);
	bool is_whole = known || !stack_has_frames(id);

	*stack = known ?: MIN(id, WIRE_STOP_MISSING);
	while (count--) {
		uint32_t location =
			stack_table_intern_location(stacks->table, &chain[count].location);

		*stack = stack_table_push(stacks->table, *stack, location);
		if (is_whole)
			stacks->ids[chain[count].id] = *stack;
	}
	return is_whole;
}

size_t packed_stacks_addresses(const struct packed_stacks *stacks, uint32_t id, uint64_t *addresses,
			       size_t capacity)
{
	const struct packed_node *node;
	const struct mapping *mapping;
	size_t count = 0;

	for (; count < capacity && (node = node_find(stacks, id, &mapping)); id = node->parent)
		addresses[count++] = mapping->base + node->address;
	return count;
}
