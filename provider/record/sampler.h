/*
 * Poisson sampling by bytes. Each thread counts down a random number of bytes, and the allocation
 * that the count runs out in is recorded. So is that block's free, and no other.
 */
#pragma once

#include "base/pointer_set.h"
#include "record/thread.h"

#define SAMPLER_FILTER_BITS 16

/** A bit is set while any sampled block hashes to it. */
extern uint64_t sampler_filter[(1 << SAMPLER_FILTER_BITS) / 64] HIDDEN;

ALWAYS_INLINE uint32_t sampler_filter_index(const void *block)
{
	return pointer_hash((uintptr_t)block) >> (64 - SAMPLER_FILTER_BITS);
}

/** Counts an allocation off and returns true, unless it needs a closer look. */
ALWAYS_INLINE bool sampler_skips_allocation(uint64_t size)
{
	size += !size;
	if (size >= self.unsampled_bytes || !self_is_current())
		return false;
	self.unsampled_bytes -= size;
	return true;
}

ALWAYS_INLINE bool sampler_may_hold(const void *block)
{
	uint32_t index = sampler_filter_index(block);

	return LOAD_RELAXED(sampler_filter[index / 64]) >> index % 64 & 1;
}

/** Whether a free certainly needs no record. */
ALWAYS_INLINE bool sampler_skips_free(const void *block)
{
	return self.frees_are_filtered && !sampler_may_hold(block) && self_is_current();
}

/** Decides an allocation that sampler_skips_allocation() has not counted off. */
bool sampler_takes(struct thread_state *thread, uint64_t size);

void sampler_remember(const void *block);
/** Returns whether @block was sampled. */
bool sampler_forget(const void *block);

/** In a forked child: inherited blocks stay the parent's. */
void sampler_reset_in_child(void);
/** For a new recording, under tables_lock. */
void sampler_restart(void);
/** In a child that was forked while another thread changed the set, which is left as it is. */
void sampler_abandon(void);
