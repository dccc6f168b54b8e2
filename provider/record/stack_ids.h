/*
 * Numbers stacks, so that each is written once. They form a tree, outermost frame first.
 *
 * A stack is looked up without a lock by its 64-bit hash and its innermost address. Two of a
 * million stacks with the same innermost address share a hash once in 37 million runs.
 */
#pragma once

#include "unwind/shortcuts.h"
#include "wire/event.h"

struct numbered_stack {
	uint64_t hash;
	uintptr_t return_address;
	/** NULL outside every module. */
	const struct loaded_module *module;
	uint32_t parent;
	/** It has a frame in a module that was unloaded, and is no longer found. */
	bool is_stale;
};

static inline struct wire_stack stack_node_describe(uint32_t id, const struct numbered_stack *node)
{
	const struct loaded_module *module = node->module;

	return (struct wire_stack){id, node->parent, module ? module->id : 0,
				   node->return_address - (module ? module->image.bias : 0)};
}

struct stack_slot {
	uint64_t hash;
	uint32_t address_bits;
	/** 0 while unset. */
	uint32_t id;
};

/** The address of a power-of-two array of slots, with 64 less its exponent in the low bits. */
extern uintptr_t stack_slots HIDDEN;
#define STACK_SLOTS_SHIFT_MASK ((uintptr_t)63)

uint32_t stack_id_slowly(struct walker *walker);

/** The id of the walker's result, which is WIRE_STOP_MISSING if there is no room for it. */
ALWAYS_INLINE uint32_t stack_id_of(struct walker *walker)
{
	struct walked_frame *frame = &walker->frames[walker->depth];

	if (frame->stack_id)
		return frame->stack_id;

	uintptr_t table = LOAD_ACQUIRE(stack_slots);
	const struct stack_slot *slot =
		(const struct stack_slot *)(table & ~STACK_SLOTS_SHIFT_MASK) +
		(frame->hash >> (table & STACK_SLOTS_SHIFT_MASK));
	uint32_t id = LOAD_ACQUIRE(slot->id);

	if (LIKELY(id && slot->hash == frame->hash &&
		   slot->address_bits == (uint32_t)frame->return_address))
		return frame->stack_id = id;
	return stack_id_slowly(walker);
}

uint32_t stack_id_by_walking(struct walker *walker, struct shortcut *shortcut, const void *frame);

/** The id of the stack above the CALLER_FRAME() @frame. 0 if it has no frames, or is LTTng's. */
ALWAYS_INLINE uint32_t stack_id_above(struct walker *walker, const void *frame)
{
	struct shortcut *shortcut = shortcut_for(walker, frame);
	uint32_t id = shortcut_take(walker, shortcut, frame);

	if (id)
		shortcut->rival_id = 0;
	else
		id = stack_id_by_walking(walker, shortcut, frame);
	return walker->last_stack_id = id;
}

/** Every id is below this. */
uint32_t stack_ids_end(void);
/** For an id from WIRE_FIRST_STACK on. */
const struct numbered_stack *stack_node_at(uint32_t id);

/** Under tables_lock: stacks through @module get new ids if their addresses come round again. */
void stack_ids_forget(const struct loaded_module *module);
/** In a forked child, which should not have to write all of its parent's stacks. */
void stack_ids_reset_in_child(void);
/** For a new recording, under tables_lock. Other threads may still be reading the table. */
void stack_ids_restart(void);
