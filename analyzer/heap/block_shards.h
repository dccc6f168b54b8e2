/*
 * Blocks by address, in a small hash table, or shard, for each stretch of addresses. A program
 * mostly fills its heap in order, so the shard in use stays in the processor's cache, even while it
 * grows. A slot takes 16 bytes. block_table.h has the contracts.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "analyzer/base/id_map.h"

/** A block's time of birth is kept to this many nanoseconds, and wraps after 52 days. */
#define BLOCK_TICK_NS 16
#define BLOCK_TICK_MASK ((UINT64_C(1) << 48) - 1)

struct block {
	uint64_t size;
	uint64_t birth_tick;
	/** The ledger's cell that it is counted in. Not UINT32_MAX. */
	uint32_t cell;
};

/** When the tick began in which @block was allocated. @now_ns is any later time. */
static inline int64_t block_birth_ns(const struct block *block, int64_t now_ns)
{
	uint64_t now = (uint64_t)now_ns / BLOCK_TICK_NS;

	return (int64_t)((now - ((now - block->birth_tick) & BLOCK_TICK_MASK)) * BLOCK_TICK_NS);
}

struct block_shard {
	/** Its first address. */
	uint64_t start;
	struct block_slot *slots;
	uint32_t capacity;
	uint32_t count;
};

/** All zeroes is empty. */
struct block_shards {
	struct block_shard *shards;
	uint32_t count, capacity;
	/** From a shard's start to its index plus one. */
	struct id_map places;
	/** The sizes that do not fit a slot, by address. */
	GHashTable *large_sizes;
};

typedef void (*block_visitor)(uint64_t address, const struct block *block, void *data);

void block_shards_clear(struct block_shards *table);
bool block_shards_put(struct block_shards *table, uint64_t address, const struct block *block,
		      struct block *old);
bool block_shards_take(struct block_shards *table, uint64_t address, struct block *block);
void block_shards_prefetch(const struct block_shards *table, uint64_t address);
void block_shards_each(const struct block_shards *table, block_visitor visit, void *data);
