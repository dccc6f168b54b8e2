/* Takes an operation from a hook to whichever forms want it. Nothing here changes errno. */
#pragma once

#include "base/phase.h"
#include "base/settings.h"
#include "record/ring_writer.h"
#include "record/sampler.h"
#include "record/stack_ids.h"

/** Whether a hook for @type has only to forward its call. */
ALWAYS_INLINE bool recorder_is_dormant(enum wire_op_type type)
{
	return !(per_call_is_enabled(type) | packed_is_enabled() | LOAD_RELAXED(hooks_are_forced));
}

/** As recorder_add(). With no @frame, the operation has no stack. */
void recorder_add_slowly(const struct wire_op *op, const void *frame);

/**
 * Records a call that returned no block, unless an operator new made it whose own hook records its
 * failure. So a `new` counts once, however often its new-handler has it try again. @caller is
 * the hook's return address, or NULL for a function that no operator calls.
 */
void recorder_add_failure(const struct wire_op *op, const void *frame, const void *caller);

/** Puts @op in the calling thread's ring, with the stack that is the result of @walker, if any. */
void recorder_append(struct thread_state *thread, struct wire_op op, const struct walker *walker);

ALWAYS_INLINE bool op_has_packed_stack(enum wire_op_type type)
{
	if (type == WIRE_OP_FREE || type == WIRE_OP_POOL_FREE || type == WIRE_OP_MUNMAP)
		return settings.free_stacks;
	return type != WIRE_OP_REALLOC_RELEASE && type != WIRE_OP_UNSAMPLED;
}

/** Records @op, under the guard, with the stack above the hook whose CALLER_FRAME() is @frame. */
ALWAYS_INLINE void recorder_add(struct wire_op op, const void *frame)
{
	struct thread_state *thread = self.thread;

	if (LIKELY(self.is_plainly_packed && self_is_current() && phase_get() == PHASE_ACTIVE &&
		   !per_call_is_enabled(op.type))) {
		if (!op_has_packed_stack(op.type)) {
			ring_append(thread, op);
			return;
		}
		op.stack = stack_id_above(&thread->walker, frame);
		if (LIKELY(op.stack)) {
			ring_append(thread, op);
			return;
		}
	}

	/* A copy, so that the usual path keeps the operation in registers. */
	struct wire_op copy = op;

	recorder_add_slowly(&copy, frame);
}
