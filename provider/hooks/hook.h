/*
 * What the allocator's hooks share. Each is split in two, so that the exported half is a few tests
 * and a jump, with no frame of its own, when there is nothing to record.
 */
#pragma once

#include "emit/recorder.h"
#include "process/next.h"

ALWAYS_INLINE bool hook_skips_allocation(enum wire_op_type type, uint64_t size)
{
	return recorder_is_dormant(type) || sampler_skips_allocation(size);
}

ALWAYS_INLINE bool hook_skips_free(const void *block)
{
	return recorder_is_dormant(WIRE_OP_FREE) || sampler_skips_free(block);
}

/** Returns whether the call is the program's own, and then sets the guard. */
ALWAYS_INLINE bool hook_enter(void)
{
	next_resolve();
	if (UNLIKELY(self.guard))
		return false;
	self.guard = GUARD_BUSY;
	SIGNAL_FENCE();
	return true;
}

/** As hook_enter(), for a call that allocates. */
ALWAYS_INLINE bool hook_enter_allocation(void)
{
	if (LIKELY(hook_enter()))
		return true;
	self.guard &= ~GUARD_IN_NEW;
	/* The sampler's count ran out in a call that is not recorded, so it is drawn again. */
	self.unsampled_bytes = 0;
	return false;
}

ALWAYS_INLINE void hook_leave(void)
{
	self_leave(0);
}

/** Records an allocation, leaves the guard, and returns the block. */
ALWAYS_INLINE void *hook_finish_allocation(struct wire_op op, const void *frame)
{
	recorder_add(op, frame);
	self.last_block = (const void *)op.ptr;
	hook_leave();
	return (void *)op.ptr;
}

/** Records a free. Do so first: once the block is released, another thread may get its address. */
ALWAYS_INLINE void hook_record_free(const void *block, const void *frame)
{
	uint8_t guard = self.guard;

	next_resolve();
	/* An operator new may free to make room, and that is not its own call of the allocator. */
	if (UNLIKELY(!block || (guard & ~GUARD_IN_NEW) || block == self.deleting))
		return;
	self.guard = GUARD_BUSY;
	SIGNAL_FENCE();
	recorder_add((struct wire_op){.type = WIRE_OP_FREE, .ptr = (uintptr_t)block}, frame);
	self_leave(guard);
}
