/*
 * What the allocator's hooks share. Each is split in two, so that the exported half is a few tests
 * and a jump, with no frame of its own, when there is nothing to record. hooks/malloc.c shows the
 * whole way of a call.
 */
#pragma once

#include "loader/next.h"
#include "record/recorder.h"
#include "record/reentry.h"

ALWAYS_INLINE bool hook_skips_allocation(enum wire_op_type type, uint64_t size)
{
	return recorder_is_dormant(type) || sampler_skips_allocation(size);
}

ALWAYS_INLINE bool hook_skips_free(const void *block)
{
	return recorder_is_dormant(WIRE_OP_FREE) || sampler_skips_free(block);
}

/** As tracer_enter_hook(), for a call that allocates. */
ALWAYS_INLINE bool hook_enter_allocation(void)
{
	next_resolve();
	if (LIKELY(tracer_enter_hook()))
		return true;
	self.guard &= ~GUARD_IN_NEW;
	/* The sampler's count ran out in a call that is not recorded, so it is drawn again. */
	self.unsampled_bytes = 0;
	if (self.guard)
		reentry_check((uintptr_t)__builtin_return_address(0));
	return false;
}

/** As hook_finish_allocation(), for a function that an operator new may call, from @caller. */
ALWAYS_INLINE void *hook_finish_allocation_from(struct wire_op op, const void *frame,
						const void *caller)
{
	if (LIKELY(op.ptr)) {
		recorder_add(op, frame);
	} else {
		struct wire_op copy = op;

		recorder_add_failure(&copy, frame, caller);
	}
	self.last_block = (const void *)op.ptr;
	tracer_leave_hook();
	return (void *)op.ptr;
}

/** Records an allocation, leaves the tracer, and returns the block. */
ALWAYS_INLINE void *hook_finish_allocation(struct wire_op op, const void *frame)
{
	return hook_finish_allocation_from(op, frame, NULL);
}

/**
 * Returns the block of a call that hook_enter_allocation() has turned down. If that was the first
 * call of an operator new and failed, this is the record of it: an exception passes its hook by.
 */
ALWAYS_INLINE void *hook_pass_allocation(struct wire_op op, const void *frame)
{
	if (UNLIKELY(!op.ptr) && tracer_enter_hook()) {
		struct wire_op copy = op;

		recorder_add_slowly(&copy, frame);
		tracer_leave_hook();
	}
	return (void *)op.ptr;
}

/** Records a free. Do so first: once the block is released, another thread may get its address. */
ALWAYS_INLINE void hook_record_free(const void *block, const void *frame)
{
	uint8_t guard = self.guard;

	next_resolve();
	if (UNLIKELY(!block || block == self.deleting))
		return;
	/* An operator new may free to make room, and that is not its own call of the allocator. */
	if (UNLIKELY(guard & ~GUARD_IN_NEW)) {
		reentry_check((uintptr_t)__builtin_return_address(0));
		return;
	}
	self.guard = GUARD_BUSY;
	SIGNAL_FENCE();
	recorder_add((struct wire_op){.type = WIRE_OP_FREE, .ptr = (uintptr_t)block}, frame);
	SIGNAL_FENCE();
	self.guard = guard;
}

/** Records the free of @block, and frees it. */
void hook_free_traced(void *block) HIDDEN;
