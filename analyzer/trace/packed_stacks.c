#include "analyzer/trace/packed_stacks.h"

#include <string.h>

/* Ids that jump further than this are not worth clearing the memory in between. */
#define MAX_CLEARED_STACKS 65536
#define PAGE_DEFINITIONS 1024

/* A stack as it was defined: one frame, called from the provider's stack @parent. */
struct definition {
	uint32_t parent;
	/** Its index in `frames` plus one, or 0 if the stack is not defined. */
	uint32_t frame;
};

struct packed_frame {
	/** As in struct packed_node. */
	uint64_t address;
	uint32_t module;
	/** Its location in the table plus one, or 0 before its first use. */
	uint32_t location;
};

static struct packed_frame *frame_at(const struct packed_stacks *stacks, uint32_t index)
{
	return &g_array_index(stacks->frames, struct packed_frame, index);
}

void packed_stacks_init(struct packed_stacks *stacks, struct stack_table *table, int32_t pid)
{
	*stacks = (struct packed_stacks){
		.table = table,
		.pid = pid,
		.modules = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.frames = g_array_new(FALSE, FALSE, sizeof(struct packed_frame)),
		.pages = g_ptr_array_new_with_free_func(g_free),
		.resolved_end = WIRE_FIRST_STACK,
	};
}

void packed_stacks_deinit(struct packed_stacks *stacks)
{
	g_clear_pointer(&stacks->modules, g_hash_table_unref);
	g_clear_pointer(&stacks->frames, g_array_unref);
	id_map_clear(&stacks->frame_indexes);
	g_clear_pointer(&stacks->pages, g_ptr_array_unref);
	g_clear_pointer(&stacks->ids, g_free);
	stacks->capacity = 0;
}

void packed_stacks_define_module(struct packed_stacks *stacks, uint32_t id,
				 const struct mapping *mapping)
{
	const struct mapping *old = packed_stacks_module(stacks, id);

	for (guint i = 0; old && old->module != mapping->module && i < stacks->frames->len; i++)
		frame_at(stacks, i)->location = 0;
	g_hash_table_insert(stacks->modules, GUINT_TO_POINTER(id),
			    g_memdup2(mapping, sizeof(*mapping)));
}

const struct mapping *packed_stacks_module(const struct packed_stacks *stacks, uint32_t id)
{
	return g_hash_table_lookup(stacks->modules, GUINT_TO_POINTER(id));
}

static void capacity_ensure(struct packed_stacks *stacks, uint32_t count)
{
	size_t old = stacks->capacity;
	uint32_t *ids = stacks->ids;

	if (count <= old)
		return;
	stacks->capacity = MIN(MAX(count, old + old / 8), WIRE_MAX_STACKS);
	g_ptr_array_set_size(stacks->pages, stacks->capacity / PAGE_DEFINITIONS + 1);
	if (count - old <= MAX_CLEARED_STACKS) {
		stacks->ids = g_renew(uint32_t, ids, stacks->capacity);
		memset(stacks->ids + old, 0, (stacks->capacity - old) * sizeof(*ids));
		return;
	}
	/* Fresh pages cost nothing until they are written, however high an id the trace claims. */
	stacks->ids = g_new0(uint32_t, stacks->capacity);
	if (ids)
		memcpy(stacks->ids, ids, old * sizeof(*ids));
	g_free(ids);
}

/* Returns NULL where @id's page is not there. */
static struct definition *definition_at(const struct packed_stacks *stacks, uint32_t id)
{
	struct definition *page =
		id < stacks->capacity ? stacks->pages->pdata[id / PAGE_DEFINITIONS] : NULL;

	return page ? &page[id % PAGE_DEFINITIONS] : NULL;
}

void packed_stacks_forget_resolved(struct packed_stacks *stacks)
{
	while (packed_stacks_cached(stacks, stacks->resolved_end))
		if (++stacks->resolved_end % PAGE_DEFINITIONS == 0)
			g_clear_pointer(
				&stacks->pages->pdata[stacks->resolved_end / PAGE_DEFINITIONS - 1],
				g_free);
}

/* Returns the index of @node's frame. */
static uint32_t frame_intern(struct packed_stacks *stacks, const struct packed_node *node)
{
	struct packed_frame fresh = {node->address, node->module, 0};
	uint64_t key = node->address ^ (uint64_t)node->module << 47;
	uint32_t index = id_map_intern(&stacks->frame_indexes, key, stacks->frames->len);

	/* Of two frames with one key, the second is just not shared. */
	if (index < stacks->frames->len && frame_at(stacks, index)->address == fresh.address &&
	    frame_at(stacks, index)->module == fresh.module)
		return index;
	return g_array_append_val(stacks->frames, fresh)->len - 1;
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
	for (size_t i = 0; i < count; i++) {
		bool is_frame = nodes[i].address || nodes[i].module;
		void **page = &stacks->pages->pdata[(first_id + i) / PAGE_DEFINITIONS];

		*page = *page ?: g_new0(struct definition, PAGE_DEFINITIONS);
		*definition_at(stacks, first_id + i) = (struct definition){
			nodes[i].parent, is_frame ? frame_intern(stacks, &nodes[i]) + 1 : 0};
	}
	return true;
}

/* Returns NULL if the frame's module is not defined. */
static const struct mapping *frame_mapping(const struct packed_stacks *stacks,
					   const struct packed_frame *frame)
{
	static const struct mapping outside_modules;

	return frame->module ? packed_stacks_module(stacks, frame->module) : &outside_modules;
}

/* Returns the innermost frame of @id, or NULL unless its definition and module are both known. */
static struct packed_frame *frame_find(const struct packed_stacks *stacks, uint32_t id)
{
	const struct definition *definition = definition_at(stacks, id);

	if (!stack_has_frames(id) || !definition || !definition->frame)
		return NULL;

	struct packed_frame *frame = frame_at(stacks, definition->frame - 1);

	return frame->location || frame_mapping(stacks, frame) ? frame : NULL;
}

static uint32_t frame_location(struct packed_stacks *stacks, struct packed_frame *frame)
{
	if (!frame->location) {
		const struct module *module = frame_mapping(stacks, frame)->module;
		struct location location = {.module = module,
					    .address = frame->address,
					    .pid = module ? 0 : stacks->pid};

		frame->location = stack_table_intern_location(stacks->table, &location) + 1;
	}
	return frame->location - 1;
}

bool packed_stacks_resolve(struct packed_stacks *stacks, uint32_t id, uint32_t *stack)
{
	struct {
		uint32_t id;
		struct packed_frame *frame;
	} chain[STACK_MAX_DEPTH + 1];
	struct packed_frame *frame;
	size_t count = 0;

	while (count < G_N_ELEMENTS(chain) && !packed_stacks_cached(stacks, id) &&
	       (frame = frame_find(stacks, id))) {
		chain[count].id = id;
		chain[count++].frame = frame;
		id = definition_at(stacks, id)->parent;
	}

	uint32_t known = packed_stacks_cached(stacks, id);
	bool is_whole = known || !stack_has_frames(id);

	*stack = known ?: MIN(id, WIRE_STOP_MISSING);
	while (count--) {
		*stack = stack_table_push(stacks->table, *stack,
					  frame_location(stacks, chain[count].frame));
		if (is_whole)
			stacks->ids[chain[count].id] = *stack;
	}
	return is_whole;
}

size_t packed_stacks_addresses(const struct packed_stacks *stacks, uint32_t id, uint64_t *addresses,
			       size_t capacity)
{
	const struct packed_frame *frame;
	size_t count = 0;

	for (; count < capacity && (frame = frame_find(stacks, id));
	     id = definition_at(stacks, id)->parent)
		addresses[count++] = frame_mapping(stacks, frame)->base + frame->address;
	return count;
}
