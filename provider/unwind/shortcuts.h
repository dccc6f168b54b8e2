/*
 * Recognises a stack that has been numbered before, without walking it. A program's hot loop goes
 * round a few stacks in the same order, so the last stack and the stack pointer make a good guess
 * at the next. A guess is only ever taken after each word that a walk would read has been checked.
 */
#pragma once

#include "unwind/walker.h"

#define SHORTCUT_VALUE_BITS 48

ALWAYS_INLINE struct shortcut *shortcut_for(struct walker *walker, const void *frame)
{
	uint64_t key = (uintptr_t)frame + (caller_frame_return_address(frame) << 8) +
		       ((uint64_t)walker->last_stack_id << 20);

	return &walker->shortcuts[(key * 0x9e3779b97f4a7c15ULL >> 32) * SHORTCUTS >> 32];
}

ALWAYS_INLINE uint32_t shortcut_generation(const struct walker *walker)
{
	return LOAD_ACQUIRE(modules_generation) + walker->shortcut_epoch;
}

/** The id of the stack above the CALLER_FRAME() @frame, or 0 if @shortcut is not that stack. */
ALWAYS_INLINE uint32_t shortcut_take(const struct walker *walker, const struct shortcut *shortcut,
				     const void *frame)
{
	const uintptr_t *sp = (const uintptr_t *)caller_frame_sp(frame);

	if ((shortcut->sp ^ (uintptr_t)sp) |
	    (shortcut->return_address ^ caller_frame_return_address(frame)) |
	    ((shortcut->bp ^ caller_frame_bp(frame)) & shortcut->bp_mask) |
	    (shortcut->generation ^ shortcut_generation(walker)))
		return 0;
	for (uint32_t i = 0; i < shortcut->word_count; i++) {
		uint64_t word = shortcut->words[i];

		if (return_address_strip(sp[word >> SHORTCUT_VALUE_BITS]) !=
		    word % (1ULL << SHORTCUT_VALUE_BITS))
			return 0;
	}
	return shortcut->stack_id;
}

/** Makes @shortcut stand for the walker's result, which has @stack_id, if it can. */
void shortcut_learn(const struct walker *walker, struct shortcut *shortcut, uint32_t stack_id);
