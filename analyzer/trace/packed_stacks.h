/* One process's stacks as its provider numbers them, entered in the stack table at first use. */
#pragma once

#include "analyzer/base/id_map.h"
#include "analyzer/symbols/module_map.h"
#include "analyzer/trace/packed_decoder.h"
#include "analyzer/trace/stack_table.h"

struct packed_stacks {
	struct stack_table *table;
	int32_t pid;
	/** From the `id` of a module event to its struct mapping. */
	GHashTable *modules;
	/** The distinct frames, which are few beside the stacks. */
	GArray *frames;
	struct id_map frame_indexes;
	/** The definitions, by the provider's id, in pages. A page is NULL if none of it is needed.
	 */
	GPtrArray *pages;
	/** Every id that has frames and is below this has been resolved. */
	uint32_t resolved_end;
	/** By the provider's id: the stack in the table, or 0 before its first use. */
	uint32_t *ids;
	uint32_t capacity;
};

void packed_stacks_init(struct packed_stacks *stacks, struct stack_table *table, int32_t pid);
void packed_stacks_deinit(struct packed_stacks *stacks);

void packed_stacks_define_module(struct packed_stacks *stacks, uint32_t id,
				 const struct mapping *mapping);

/** Returns NULL if the module @id is not defined. */
const struct mapping *packed_stacks_module(const struct packed_stacks *stacks, uint32_t id);

/** Takes the fields of a `stacks` event. Returns false if they are damaged. */
bool packed_stacks_define(struct packed_stacks *stacks, const uint8_t *data, size_t size,
			  uint64_t first_id, uint64_t count);

/** Frees definitions that have been resolved, which only packed_stacks_addresses() would miss. */
void packed_stacks_forget_resolved(struct packed_stacks *stacks);

/**
 * Sets @stack to the table's id for the provider's @id. Returns false if a definition is missing:
 * @stack then has the frames inside the missing one, and ends with WIRE_STOP_MISSING.
 */
bool packed_stacks_resolve(struct packed_stacks *stacks, uint32_t id, uint32_t *stack);

/** Returns the table's id for the provider's @id if it has been resolved before, or else 0. */
static inline uint32_t packed_stacks_cached(const struct packed_stacks *stacks, uint32_t id)
{
	return id < stacks->capacity ? stacks->ids[id] : 0;
}

/** Writes up to @capacity run-time addresses of @id, innermost first. Returns how many. */
size_t packed_stacks_addresses(const struct packed_stacks *stacks, uint32_t id, uint64_t *addresses,
			       size_t capacity);
