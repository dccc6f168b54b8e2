/* What is counted of a set of blocks, and how much one sampled block stands for. */
#pragma once

#include <stdint.h>

struct figures {
	uint64_t allocations;
	uint64_t frees;
	uint64_t allocated_bytes;
	/** Held at the moment of the overall peak. */
	uint64_t peak_bytes;
	/** Live at their process's end. */
	uint64_t unfreed_bytes;
	uint64_t unfreed_blocks;
	/** Freed by the same thread's next allocator call. */
	uint64_t temporary;
	/** Calls that returned no block, and the most that one of them asked for. */
	uint64_t failed_allocations;
	uint64_t largest_failed_bytes;
	/** Held at the selection's last moment, if it has one. */
	uint64_t live_bytes;
	uint64_t live_blocks;
	/** The free heap that these blocks keep resident: at that moment, or at their process's
	 * end. */
	uint64_t pinned_bytes;
	/** The classes of the unfreed blocks, where a census tells. The indirect ones are leaked.
	 */
	uint64_t leaked_bytes, leaked_blocks;
	uint64_t indirect_bytes, indirect_blocks;
	uint64_t maybe_leaked_bytes, maybe_leaked_blocks;
	uint64_t reachable_bytes, reachable_blocks;
	/** The unfreed blocks that the runtimes keep for themselves. */
	uint64_t runtime_bytes, runtime_blocks;
};

void figures_add(struct figures *sum, const struct figures *part);
/** Makes each of @highest's figures at least @other's. */
void figures_raise(struct figures *highest, const struct figures *other);
/** Leaves no unfreed block, of any class. */
void figures_drop_unfreed(struct figures *figures);

/** Counts are fixed-point while a trace is replayed, since a sample stands for a fraction too. */
#define WEIGHT_ONE (UINT64_C(1) << 16)

struct weight {
	/** In units of 1 / WEIGHT_ONE. */
	uint64_t count;
	uint64_t bytes;
};

/** The inverse of the chance that a block of @size was sampled, which makes sums unbiased. */
struct weight weight_of_sample(uint64_t size, uint64_t sample_bytes);

static inline struct weight weight_of(uint64_t size, uint64_t sample_bytes)
{
	return sample_bytes ? weight_of_sample(size, sample_bytes)
			    : (struct weight){WEIGHT_ONE, size};
}

static inline uint64_t weight_round(uint64_t count)
{
	return (count + WEIGHT_ONE / 2) / WEIGHT_ONE;
}
