#include "analyzer/heap/figures.h"

#include <glib.h>
#include <math.h>

/* Keeps an absurd size or rate in a damaged trace within what an integer holds. */
#define MAX_ESTIMATE 0x1p62

void figures_add(struct figures *sum, const struct figures *part)
{
	sum->allocations += part->allocations;
	sum->frees += part->frees;
	sum->allocated_bytes += part->allocated_bytes;
	sum->peak_bytes += part->peak_bytes;
	sum->unfreed_bytes += part->unfreed_bytes;
	sum->unfreed_blocks += part->unfreed_blocks;
	sum->temporary += part->temporary;
	sum->failed_allocations += part->failed_allocations;
	sum->largest_failed_bytes = MAX(sum->largest_failed_bytes, part->largest_failed_bytes);
	sum->live_bytes += part->live_bytes;
	sum->live_blocks += part->live_blocks;
	sum->pinned_bytes += part->pinned_bytes;
	sum->leaked_bytes += part->leaked_bytes;
	sum->leaked_blocks += part->leaked_blocks;
	sum->indirect_bytes += part->indirect_bytes;
	sum->indirect_blocks += part->indirect_blocks;
	sum->maybe_leaked_bytes += part->maybe_leaked_bytes;
	sum->maybe_leaked_blocks += part->maybe_leaked_blocks;
	sum->reachable_bytes += part->reachable_bytes;
	sum->reachable_blocks += part->reachable_blocks;
	sum->runtime_bytes += part->runtime_bytes;
	sum->runtime_blocks += part->runtime_blocks;
}

void figures_raise(struct figures *highest, const struct figures *other)
{
	highest->allocations = MAX(highest->allocations, other->allocations);
	highest->frees = MAX(highest->frees, other->frees);
	highest->allocated_bytes = MAX(highest->allocated_bytes, other->allocated_bytes);
	highest->peak_bytes = MAX(highest->peak_bytes, other->peak_bytes);
	highest->unfreed_bytes = MAX(highest->unfreed_bytes, other->unfreed_bytes);
	highest->unfreed_blocks = MAX(highest->unfreed_blocks, other->unfreed_blocks);
	highest->temporary = MAX(highest->temporary, other->temporary);
	highest->failed_allocations = MAX(highest->failed_allocations, other->failed_allocations);
	highest->largest_failed_bytes =
		MAX(highest->largest_failed_bytes, other->largest_failed_bytes);
	highest->live_bytes = MAX(highest->live_bytes, other->live_bytes);
	highest->live_blocks = MAX(highest->live_blocks, other->live_blocks);
	highest->pinned_bytes = MAX(highest->pinned_bytes, other->pinned_bytes);
	highest->leaked_bytes = MAX(highest->leaked_bytes, other->leaked_bytes);
	highest->leaked_blocks = MAX(highest->leaked_blocks, other->leaked_blocks);
	highest->indirect_bytes = MAX(highest->indirect_bytes, other->indirect_bytes);
	highest->indirect_blocks = MAX(highest->indirect_blocks, other->indirect_blocks);
	highest->maybe_leaked_bytes = MAX(highest->maybe_leaked_bytes, other->maybe_leaked_bytes);
	highest->maybe_leaked_blocks =
		MAX(highest->maybe_leaked_blocks, other->maybe_leaked_blocks);
	highest->reachable_bytes = MAX(highest->reachable_bytes, other->reachable_bytes);
	highest->reachable_blocks = MAX(highest->reachable_blocks, other->reachable_blocks);
	highest->runtime_bytes = MAX(highest->runtime_bytes, other->runtime_bytes);
	highest->runtime_blocks = MAX(highest->runtime_blocks, other->runtime_blocks);
}

void figures_drop_unfreed(struct figures *figures)
{
	figures->unfreed_bytes = figures->unfreed_blocks = 0;
	figures->leaked_bytes = figures->leaked_blocks = 0;
	figures->indirect_bytes = figures->indirect_blocks = 0;
	figures->maybe_leaked_bytes = figures->maybe_leaked_blocks = 0;
	figures->reachable_bytes = figures->reachable_blocks = 0;
	figures->runtime_bytes = figures->runtime_blocks = 0;
}

struct weight weight_of_sample(uint64_t size, uint64_t sample_bytes)
{
	double chance = -expm1(-fmax((double)size, 1) / (double)sample_bytes);

	return (struct weight){
		.count = (uint64_t)round(fmin(WEIGHT_ONE / chance, MAX_ESTIMATE)),
		.bytes = (uint64_t)round(fmin((double)size / chance, MAX_ESTIMATE)),
	};
}
