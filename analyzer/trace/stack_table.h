/*
 * Every stack of a trace, interned as a tree of locations. Locations are relative to their
 * modules, so equal stacks of different processes have one id.
 *
 * A location whose module is announced late (a library's constructor runs before LTTng's load
 * event) gets its module when that arrives. Two ids can therefore come to mean the same stack:
 * whoever counts by id merges them after the last record, by their resolved frames.
 */
#pragma once

#include <glib.h>
#include <stddef.h>

#include "analyzer/base/id_map.h"
#include "analyzer/symbols/module.h"
#include "provider/wire/wire.h"

/** Ids below WIRE_FIRST_STACK have no frames. This one stands for "none was recorded". */
#define STACK_NONE WIRE_NO_STACK

#define STACK_MAX_DEPTH 1024
#define STACK_ID_BITS 26
#define STACK_MAX_COUNT (1U << STACK_ID_BITS)

struct stack_node {
	uint32_t parent : STACK_ID_BITS;
	uint32_t stop : 6;
	uint32_t location;
};

struct stack_table {
	/** Of struct stack_node. */
	GArray *nodes;
	/** By stack, how to find its children. NULL once the table is sealed. */
	GArray *links;
	/** From a parent and a location to the stack, for the children that no link leads to. */
	struct id_map unlinked;
	/** Of struct location. */
	GArray *locations;
	/** From a struct location to its id. */
	GHashTable *location_ids;
	bool overflowed;
	/** If set, it is told the module of each new location that has one. */
	void (*on_module)(const struct module *module, void *data);
	void *on_module_data;
};

/** Ids are dense: every stack id is below this. */
uint32_t stack_table_count(const struct stack_table *table);
uint32_t stack_table_location_count(const struct stack_table *table);

static inline bool stack_has_frames(uint32_t stack)
{
	return stack >= WIRE_FIRST_STACK;
}

/** The id of the innermost location of a stack that has frames. */
static inline uint32_t stack_table_leaf(const struct stack_table *table, uint32_t stack)
{
	return g_array_index(table->nodes, struct stack_node, stack).location;
}

/** The stack without its innermost location. Its id is lower. */
static inline uint32_t stack_table_parent(const struct stack_table *table, uint32_t stack)
{
	return g_array_index(table->nodes, struct stack_node, stack).parent;
}

static inline enum wire_stop stack_table_stop(const struct stack_table *table, uint32_t stack)
{
	return g_array_index(table->nodes, struct stack_node, stack).stop;
}

/** Valid until the table next grows. */
const struct location *stack_table_location(const struct stack_table *table, uint32_t location);

/* The rest is for the reader, which fills the table. */

struct stack_table *stack_table_create(void);
void stack_table_destroy(struct stack_table *table);

uint32_t stack_table_intern_location(struct stack_table *table, const struct location *location);

/** Adds a location that is equal to no other, so that it can be changed later. */
uint32_t stack_table_add_location(struct stack_table *table, const struct location *location);
void stack_table_change_location(struct stack_table *table, uint32_t id,
				 const struct location *location);

/** Returns the stack of @location called from @parent, or WIRE_STOP_MISSING past a limit. */
uint32_t stack_table_push(struct stack_table *table, uint32_t parent, uint32_t location);

/** Frees the half of the table that only stack_table_push() needs. No push may follow. */
void stack_table_seal(struct stack_table *table);

/** Whether a push has met one of the limits. */
bool stack_table_overflowed(const struct stack_table *table);
