/*
 * Every stack of a trace, interned as a tree of locations. Locations are relative to their
 * modules, so equal stacks of different processes have one id.
 *
 * A location whose module is announced late (a library's constructor runs before LTTng's load
 * event) gets its module when that arrives. Two ids can therefore come to mean the same stack:
 * whoever counts by id merges them after the last record, by their resolved frames.
 */
#pragma once

#include <stddef.h>

#include "analyzer/symbols/module.h"
#include "provider/wire/wire.h"

/** Ids below WIRE_FIRST_STACK have no frames. This one stands for "none was recorded". */
#define STACK_NONE WIRE_NO_STACK

struct stack_table;

/** Ids are dense: every stack id is below this. */
uint32_t stack_table_count(const struct stack_table *table);
uint32_t stack_table_location_count(const struct stack_table *table);

static inline bool stack_has_frames(uint32_t stack)
{
	return stack >= WIRE_FIRST_STACK;
}

/** The id of the innermost location of a stack that has frames. */
uint32_t stack_table_leaf(const struct stack_table *table, uint32_t stack);
/** The stack without its innermost location. Its id is lower. */
uint32_t stack_table_parent(const struct stack_table *table, uint32_t stack);
enum wire_stop stack_table_stop(const struct stack_table *table, uint32_t stack);

/** Valid until the table next grows. */
const struct location *stack_table_location(const struct stack_table *table, uint32_t location);

/* The rest is for the reader, which fills the table. */

#define STACK_MAX_DEPTH 1024
#define STACK_MAX_COUNT (1U << 26)

struct stack_table *stack_table_create(void);
void stack_table_destroy(struct stack_table *table);

uint32_t stack_table_intern_location(struct stack_table *table, const struct location *location);

/** Adds a location that is equal to no other, so that it can be changed later. */
uint32_t stack_table_add_location(struct stack_table *table, const struct location *location);
void stack_table_change_location(struct stack_table *table, uint32_t id,
				 const struct location *location);

/** Returns the stack of @location called from @parent, or WIRE_STOP_MISSING past a limit. */
uint32_t stack_table_push(struct stack_table *table, uint32_t parent, uint32_t location);

/** Whether a push has met one of the limits. */
bool stack_table_overflowed(const struct stack_table *table);
