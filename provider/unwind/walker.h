/*
 * Takes the calling thread's stack. Each thread has a walker of its own, which remembers the last
 * stack so that the next walk can stop where it meets it. Nothing here changes errno.
 */
#pragma once

#include <stddef.h>
#include <ucontext.h>

#include "compiler.h"
#include "loader/modules.h"
#include "unwind/machine.h"
#include "unwind/stack_bounds.h"
#include "wire/wire.h"

struct walked_frame {
	uintptr_t return_address;
	uintptr_t sp;
	/** Of this frame and all its callers. */
	uint64_t hash;
	/** Free for the walker's owner, and 0 whenever the frame is new. */
	uint32_t stack_id;
	/** The rule that leads to its caller, and whether the way outwards depends on bp. */
	uint32_t rule;
};

/** A rule, unpacked, in the walker's own small cache. */
struct near_rule {
	uintptr_t return_address;
	uint32_t size;
	uint32_t rule;
};

#define NEAR_RULES 1024

/** A frame of the walk in progress. */
struct walk_step {
	uintptr_t return_address;
	uintptr_t sp;
	uintptr_t bp;
	uint32_t rule;
};

#define SHORTCUTS 256
/* Makes a shortcut nine cache lines. With eight, all would start in the same few of its sets. */
#define SHORTCUT_WORDS 66

/** A whole stack that keeps coming back, with every word that a walk of it would read. */
struct shortcut {
	uintptr_t return_address;
	uintptr_t sp;
	/** What bp must be, in the bits of @bp_mask. */
	uintptr_t bp, bp_mask;
	uint32_t generation;
	uint32_t stack_id;
	/** The stack that last came instead. If it comes twice running, it takes over. */
	uint32_t rival_id;
	uint32_t word_count;
	/** Innermost first: the slot's distance from @sp in words, above 48 bits of its value. */
	uint64_t words[SHORTCUT_WORDS];
};

/** Zeroed, it is ready. */
struct walker {
	/** The result is frames[1] (outermost) to frames[depth]; frames[0] stands for `stop`. */
	uint32_t depth;
	enum wire_stop stop;
	/** modules_generation + 1 if the result may be reused, or else 0. */
	uint32_t reusable_in;
	/** Added to modules_generation in shortcuts. Raise it to drop them all. */
	uint32_t shortcut_epoch;
	uint32_t last_stack_id;
	/** What walker_may_be_below_hook() returns. Only a walk through a walk_list sets it. */
	bool may_be_below_hook;
	struct stack_bounds bounds;
	/** modules_generation + 1 when near_rules was last emptied. */
	uint32_t near_rules_generation;
	struct walked_frame frames[1 + WIRE_MAX_DEPTH] __attribute__((aligned(32)));
	struct walk_step steps[WIRE_MAX_DEPTH];
	/** The bp of each of @frames for which it matters. */
	uintptr_t bps[1 + WIRE_MAX_DEPTH];
	/** The shared cache is too spread out for the processor's own. */
	struct near_rule near_rules[NEAR_RULES] __attribute__((aligned(16)));
	struct shortcut shortcuts[SHORTCUTS] __attribute__((aligned(64)));
};

/**
 * Takes at most @max_depth frames, from the caller of the function whose CALLER_FRAME() is
 * @frame. Returns false, with no result, if the stack is that of LTTng's own work.
 */
bool walker_capture(struct walker *walker, const void *frame, uint32_t max_depth);

/** Likewise from where a signal interrupted the thread. Call it from that signal's handler. */
bool walker_capture_context(struct walker *walker, const ucontext_t *context, uint32_t max_depth);

/**
 * Walks from here. False if the stack shows that the hook which has called this did not get its
 * call from further inside another: it comes to its end, or to a signal handler's frame, first.
 */
bool walker_may_be_below_hook(struct walker *walker);

/** Drops what all walkers know of @code, which has been unloaded. */
void walker_forget(struct range code);

/** Tell of the unwind data for generated code that __register_frame() is given, and its end. */
void walker_register_frames(const void *frames);
void walker_deregister_frames(const void *frames);

/** The result's frame @index, counted from the innermost. */
ALWAYS_INLINE uintptr_t walker_address(const struct walker *walker, uint32_t index)
{
	return walker->frames[walker->depth - index].return_address;
}

/* The rest is for the walks themselves. */

ALWAYS_INLINE uint64_t walker_hash(uint64_t callers, uintptr_t return_address)
{
	uint64_t product = (callers ^ return_address) * 0x9e3779b97f4a7c15ULL;

	return product ^ product >> 32;
}

/** Starts a result with no frames, which ends for the reason @stop. */
void walker_reset(struct walker *walker, enum wire_stop stop);

/** Gathers a result one frame at a time, for walks that keep nothing to reuse. */
struct walk_list {
	struct walker *walker;
	uint32_t max_depth;
	uint32_t count;
	/** Every frame offered, left out or not, so that a walk in circles ends. */
	uint32_t offered;
	/** Past a signal frame, LTTng's frames are only what the handler interrupted. */
	bool interrupted;
	bool is_tracers;
	/** It has come to a frame of ours again, with no signal frame on the way. */
	bool has_outer_hook;
	enum wire_stop stop;
};

/** Returns false once the walk should stop. */
bool walk_list_add(struct walk_list *list, uintptr_t return_address, enum frame_role role);
/** Makes the list the walker's result, and returns as walker_capture() does. */
bool walk_list_finish(const struct walk_list *list);
