/*
 * Divides a stopped thread's stack and registers among its functions. The provider's unwinder gives
 * return addresses only, and libdwfl gives no registers before elfutils 0.188.
 */
#pragma once

#include "analyzer/census/process_modules.h"
#include "analyzer/census/registers.h"

struct live_frame {
	/** The instruction that it is at, and that one's module or NULL. */
	uint64_t pc;
	const struct process_module *module;
	/** Its part of the stack. Empty if that is not known. */
	uint64_t start;
	uint64_t end;
	/** Whether it stopped in the middle of its work, and so may be using the red zone. */
	bool is_interrupted;
};

/** The content of a register, and the frame that it belongs to. */
struct frame_value {
	uint64_t value;
	/** The length of `frames` where that is unknown. */
	guint frame;
	/** Where a callee has saved it for the caller, or 0. */
	uint64_t slot;
};

struct frame_walk {
	/** Of struct live_frame, innermost first, and of struct frame_value. */
	GArray *frames;
	GArray *values;
	/** Whether the unwind data says that the last frame has no caller. */
	bool is_whole;
};

typedef struct frame_walk FrameWalk;

void frame_walk_init(struct frame_walk *walk, const struct process_modules *modules,
		     const struct thread_registers *registers);
void frame_walk_deinit(struct frame_walk *walk);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FrameWalk, frame_walk_deinit)

static inline struct live_frame *live_frame_at(const struct frame_walk *walk, guint index)
{
	return &g_array_index(walk->frames, struct live_frame, index);
}
