/*
 * The live blocks of one address space, by address. A slot takes 20 bytes and at least three in
 * five are in use. The table grows one shard at a time, so that it is never held twice.
 *
 * Allocators hand a freed address out again at once. So a small cache in front takes over each
 * address that is freed, and serves its later blocks without a search.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/** A block's time of birth is kept to this many nanoseconds, and wraps after 52 days. */
#define BLOCK_TICK_NS 16
#define BLOCK_TICK_MASK ((UINT64_C(1) << 48) - 1)
#define BLOCK_SHARD_BITS 6

struct block {
	uint64_t size;
	uint64_t birth_tick;
	/** The ledger's cell that it is counted in. Not UINT32_MAX. */
	uint32_t cell;
};

struct block_shard {
	struct block_slot *slots;
	uint32_t capacity;
	uint32_t count;
};

/** All zeroes is an empty table. */
struct block_table {
	struct block_shard shards[1 << BLOCK_SHARD_BITS];
	/** The sizes that do not fit a slot, by address. */
	GHashTable *large_sizes;
	/** NULL until the table has been busy enough to be worth one. */
	struct recent_address *recent;
	uint64_t takes;
};

/** Leaves @table empty and usable. */
void block_table_clear(struct block_table *table);

/** Puts @block at @address, which is not 0. Returns true, with @old set, if one was there. */
bool block_table_put(struct block_table *table, uint64_t address, const struct block *block,
		     struct block *old);

/** Removes the block at @address into @block. Returns false if there is none. */
bool block_table_take(struct block_table *table, uint64_t address, struct block *block);

/** Starts to fetch the memory that a later call for @address will need. */
void block_table_prefetch(struct block_table *table, uint64_t address);

void block_table_each(const struct block_table *table,
		      void (*visit)(const struct block *block, void *data), void *data);
