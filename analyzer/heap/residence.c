#include "analyzer/heap/residence.h"

#define UNCERTAIN_SHARE 8

static uint64_t excess(uint64_t bytes, uint64_t over_bytes)
{
	return bytes - MIN(bytes, over_bytes);
}

/* The most that the blocks which share pages can have made resident. */
static uint64_t extent_bytes(const struct residence *residence)
{
	return residence->peak_chunk_bytes + residence->pages.count * HEAP_PAGE_BYTES;
}

void residence_clear(struct residence *residence)
{
	page_set_clear(&residence->pages);
}

void residence_measure(struct residence *residence, uint64_t total_bytes, uint64_t mapped_bytes)
{
	uint64_t unexplained = excess(excess(total_bytes, mapped_bytes),
				      extent_bytes(residence) + residence->lone_bytes);
	/* calloc touches a block before it is recorded, and munmap takes time after that. */
	uint64_t lasting = residence->total_bytes ? MIN(unexplained, residence->unexplained_bytes)
						  : unexplained;
	/* A reading may be a little older than its time says, unless it shows what frees did. */
	uint64_t freed = total_bytes < residence->total_bytes ? residence->freed_bytes
							      : residence->freed_before_bytes;
	uint64_t room = excess(total_bytes, MIN(residence->chunk_bytes, extent_bytes(residence)));

	residence->foreign_bytes = MIN(MAX(residence->foreign_bytes, lasting), room);
	residence->gone_bytes =
		MAX(residence->gone_bytes, excess(freed, room - residence->foreign_bytes));
	residence->freed_before_bytes = residence->freed_bytes;
	residence->unexplained_bytes = unexplained;
	residence->total_bytes = total_bytes;
}

static uint64_t part_take(uint64_t *left_bytes, uint64_t most_bytes)
{
	uint64_t bytes = MIN(*left_bytes, most_bytes);

	*left_bytes -= bytes;
	return bytes;
}

struct resident_parts residence_split(const struct residence *residence, uint64_t live_bytes,
				      uint64_t mapped_bytes)
{
	struct resident_parts parts = {0};

	if (residence->is_filtered)
		return parts;

	uint64_t extent = extent_bytes(residence);
	uint64_t used = MIN(residence->chunk_bytes, extent);
	uint64_t left = parts.total_bytes = residence->total_bytes;

	parts.heap_live_bytes = part_take(&left, live_bytes);
	parts.other_bytes = part_take(&left, residence->foreign_bytes);
	parts.overhead_bytes =
		part_take(&left, excess(used, excess(live_bytes, residence->lone_bytes)));
	parts.heap_free_bytes = part_take(
		&left, MIN(extent - used, residence->freed_bytes - residence->gone_bytes));
	parts.mapped_bytes = part_take(&left, mapped_bytes);
	parts.other_bytes += parts.overhead_bytes + left;
	parts.is_uncertain =
		mapped_bytes - parts.mapped_bytes > parts.total_bytes / UNCERTAIN_SHARE;
	return parts;
}
