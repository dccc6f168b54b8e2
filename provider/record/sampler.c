#include "record/sampler.h"

#include <string.h>

#include "base/notice.h"
#include "base/settings.h"
#include "base/trace_clock.h"

#define FRACTION_BITS 30
/* ln 2, with 32 bits of fraction. */
#define LN_2 0xb17217f8ULL

uint64_t sampler_filter[(1 << SAMPLER_FILTER_BITS) / 64];
static uint32_t filter_counts[1 << SAMPLER_FILTER_BITS];
static struct pointer_set blocks;

static uint64_t random_next(struct thread_state *thread)
{
	if (!thread->random)
		thread->random = walker_hash(trace_clock_now(), thread->tid);
	thread->random += 0xa0761d6478bd642fULL;
	return walker_hash(walker_hash(thread->random, thread->random >> 32), 0);
}

/* -log2(@value / 2^64) in fixed point: floating point would raise the program's exception flags. */
static uint64_t negative_log2(uint64_t value)
{
	unsigned zeros = __builtin_clzll(value | 1);
	uint64_t mantissa = (value | 1) << zeros >> 32;
	uint64_t fraction = 0;

	/* Squaring a number in [1, 2) doubles its logarithm, which brings the next bit out. */
	for (int i = 0; i < FRACTION_BITS; i++) {
		mantissa = mantissa * mantissa >> 31;

		uint64_t bit = mantissa >> 32;

		fraction = fraction << 1 | bit;
		mantissa >>= bit;
	}
	return ((uint64_t)(zeros + 1) << FRACTION_BITS) - fraction;
}

bool sampler_takes(struct thread_state *thread, uint64_t size)
{
	if (!self.unsampled_bytes) {
		unsigned __int128 means =
			(unsigned __int128)negative_log2(random_next(thread)) * LN_2;
		unsigned __int128 gap = (means >> 32) * settings.sample_bytes >> FRACTION_BITS;

		self.unsampled_bytes = gap < UINT64_MAX ? gap + 1 : UINT64_MAX;
	}
	if (sampler_skips_allocation(size))
		return false;
	self.unsampled_bytes = 0;
	return true;
}

static void filter_count(const void *block, int change)
{
	uint32_t index = sampler_filter_index(block);
	uint64_t bit = 1ULL << index % 64;
	uint64_t word = sampler_filter[index / 64];

	filter_counts[index] += change;
	STORE_RELAXED(sampler_filter[index / 64], filter_counts[index] ? word | bit : word & ~bit);
}

void sampler_remember(const void *block)
{
	lock_take(&tables_lock);

	size_t before = blocks.count;

	if (pointer_set_add(&blocks, (uintptr_t)block))
		filter_count(block, blocks.count - before);
	else
		notice_out_of_memory();
	lock_release(&tables_lock);
}

bool sampler_forget(const void *block)
{
	if (!sampler_may_hold(block))
		return false;
	lock_take(&tables_lock);

	bool was_sampled = pointer_set_remove(&blocks, (uintptr_t)block);

	if (was_sampled)
		filter_count(block, -1);
	lock_release(&tables_lock);
	return was_sampled;
}

void sampler_abandon(void)
{
	blocks = (struct pointer_set){0};
	memset(sampler_filter, 0, sizeof(sampler_filter));
	memset(filter_counts, 0, sizeof(filter_counts));
}

void sampler_restart(void)
{
	if (!blocks.count)
		return;
	pointer_set_clear(&blocks);
	sampler_abandon();
}

void sampler_reset_in_child(void)
{
	self.unsampled_bytes = 0;
	sampler_restart();
}
