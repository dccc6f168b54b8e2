/*
 * Splits one process's resident memory into its parts. A trace has the total, and where each block
 * lay, but not which pages are resident. So free heap is the least of three bounds:
 *
 *   - the pages that blocks have lain on, less what is live there;
 *   - what has been freed since the total last left no room for it;
 *   - the total, less the live heap and what neither heap nor mappings could ever explain.
 */
#pragma once

#include "analyzer/heap/figures.h"
#include "analyzer/heap/page_set.h"

/** The first four after the total add up to it. All zeroes where it is unknown. */
struct resident_parts {
	uint64_t total_bytes;
	uint64_t heap_live_bytes;
	uint64_t heap_free_bytes;
	uint64_t mapped_bytes;
	uint64_t other_bytes;
	/** The part of `other_bytes` that is the headers and padding of live blocks. */
	uint64_t overhead_bytes;
	/** Much was allocated or mapped that is not resident, and nothing shows which. */
	bool is_uncertain;
};

/** All zeroes is a process that has done nothing. */
struct residence {
	struct page_set pages;
	/** Of the live blocks that share pages: with their overhead. */
	uint64_t chunk_bytes;
	/** The most that has been, where blocks are samples and so do not show the pages. */
	uint64_t peak_chunk_bytes;
	/** Of the live blocks that have a mapping to themselves. */
	uint64_t lone_bytes;
	/** The chunks freed so far, and so far at the last reading of the total. */
	uint64_t freed_bytes;
	uint64_t freed_before_bytes;
	/** How much of `freed_bytes` is known to have been used again or returned. */
	uint64_t gone_bytes;
	uint64_t total_bytes;
	/** What heap and mappings could not explain at the last reading, and for longer than one.
	 */
	uint64_t unexplained_bytes;
	uint64_t foreign_bytes;
	/** Whether a filter has left blocks out, so that nothing can be said. */
	bool is_filtered;
};

void residence_clear(struct residence *residence);

/** glibc's malloc maps a block of the first size by itself, and raises that up to the second. */
#define LEAST_LONE_BYTES (UINT64_C(128) << 10)
#define ALWAYS_LONE_BYTES (UINT64_C(32) << 20)

/** Whether the block has a mapping to itself, which its free gives back to the system. */
static inline bool block_is_lone(uint64_t address, uint64_t size)
{
	return G_UNLIKELY(size >= LEAST_LONE_BYTES) &&
	       (address % HEAP_PAGE_BYTES == 16 || size >= ALWAYS_LONE_BYTES);
}

/** What a block takes in glibc's heap. Under other allocators the pages in use correct this. */
static inline uint64_t block_chunk_bytes(uint64_t size)
{
	return MAX((size + 8 + 15) & ~UINT64_C(15), 32);
}

static inline void residence_add(struct residence *residence, uint64_t address, uint64_t size,
				 struct weight weight, bool is_sample)
{
	if (block_is_lone(address, size)) {
		residence->lone_bytes += weight.bytes;
		return;
	}
	residence->chunk_bytes += block_chunk_bytes(size) * weight.count / WEIGHT_ONE;
	if (G_LIKELY(!is_sample))
		page_set_add(&residence->pages, address, size);
	else
		residence->peak_chunk_bytes =
			MAX(residence->peak_chunk_bytes, residence->chunk_bytes);
}

static inline void residence_remove(struct residence *residence, uint64_t address, uint64_t size,
				    struct weight weight)
{
	uint64_t bytes = block_chunk_bytes(size) * weight.count / WEIGHT_ONE;

	if (block_is_lone(address, size)) {
		residence->lone_bytes -= weight.bytes;
		return;
	}
	residence->chunk_bytes -= bytes;
	residence->freed_bytes += bytes;
}

/** Takes a reading of the total. @mapped_bytes is all that the program itself has mapped. */
void residence_measure(struct residence *residence, uint64_t total_bytes, uint64_t mapped_bytes);

/** Splits the last reading. @live_bytes is the requested size of all live blocks. */
struct resident_parts residence_split(const struct residence *residence, uint64_t live_bytes,
				      uint64_t mapped_bytes);
