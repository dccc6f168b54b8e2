/*
 * The live blocks of one address space, by address.
 *
 * Searching a hash table costs a mispredicted branch or two. So the first pages that a busy process
 * uses, up to a fixed number, get a slot for each address at which a block may start. Only the
 * rest go to the hash table, which is what keeps the memory for each block small.
 */
#pragma once

#include "analyzer/heap/block_shards.h"

#define BLOCK_PAGE_BYTES 4096
#define BLOCK_ALIGNMENT 16
#define BLOCK_DIRECTORY_PAGES 16384

struct __attribute__((packed, aligned(4))) page_slot {
	uint64_t birth_tick : 48;
	/** UINT16_MAX if the block is too large for this, and so is in the hash table. */
	uint64_t size : 16;
	/** The cell plus one, or 0 in an empty slot. */
	uint32_t cell;
};

struct block_page {
	/** The address of the page's middle, or 0. It stays, so a block has just one place. */
	uint64_t tag;
	struct page_slot *slots;
};

/** All zeroes is an empty table. */
struct block_table {
	/** By page number modulo its length. NULL until the table has been busy. */
	struct block_page *directory;
	uint32_t page_count;
	uint32_t puts;
	struct block_shards shards;
};

/** Leaves @table empty and usable. */
void block_table_clear(struct block_table *table);

void block_table_each(const struct block_table *table, block_visitor visit, void *data);

bool block_table_put_slowly(struct block_table *table, uint64_t address, const struct block *block,
			    struct block *old);

static inline struct block_page *block_page_at(const struct block_table *table, uint64_t address)
{
	/* Threads' arenas lie a power of two apart, and must not all start at one entry. */
	uint64_t number = address / BLOCK_PAGE_BYTES + (address >> 26) * 6131;

	return &table->directory[number % BLOCK_DIRECTORY_PAGES];
}

/** NULL if a block at @address belongs in the hash table. */
static inline struct page_slot *block_slot_at(const struct block_table *table, uint64_t address)
{
	if (!table->directory)
		return NULL;

	const struct block_page *page = block_page_at(table, address);
	uint64_t index = address % BLOCK_PAGE_BYTES / BLOCK_ALIGNMENT;

	/* An address that is not aligned keeps its low bits, and so matches no tag. */
	return page->tag == address - index * BLOCK_ALIGNMENT + BLOCK_PAGE_BYTES / 2
		       ? &page->slots[index]
		       : NULL;
}

/** Puts @block at @address, which is not 0. Returns true, with @old set, if one was there. */
static inline bool block_table_put(struct block_table *table, uint64_t address,
				   const struct block *block, struct block *old)
{
	struct page_slot *slot = block_slot_at(table, address);

	if (G_UNLIKELY(!slot || slot->cell || block->size >= UINT16_MAX))
		return block_table_put_slowly(table, address, block, old);
	*slot = (struct page_slot){block->birth_tick & BLOCK_TICK_MASK, block->size,
				   block->cell + 1};
	return false;
}

/** Likewise, but only where there is none. Returns whether it has put it. */
static inline bool block_table_add(struct block_table *table, uint64_t address,
				   const struct block *block)
{
	struct block old, ours;

	if (G_LIKELY(!block_table_put(table, address, block, &old)))
		return true;
	block_table_put_slowly(table, address, &old, &ours);
	return false;
}

/** Removes the block at @address into @block. Returns false if there is none. */
static inline bool block_table_take(struct block_table *table, uint64_t address,
				    struct block *block)
{
	struct page_slot *slot = block_slot_at(table, address);

	if (G_LIKELY(slot)) {
		if (G_UNLIKELY(!slot->cell))
			return false;
		*block = (struct block){slot->size, slot->birth_tick, slot->cell - 1};
		slot->cell = 0;
		if (G_LIKELY(block->size < UINT16_MAX))
			return true;
	}
	return block_shards_take(&table->shards, address, block);
}

/** Starts to fetch the memory that a later call for @address will need. */
static inline void block_table_prefetch(struct block_table *table, uint64_t address)
{
	const struct page_slot *slot = block_slot_at(table, address);

	if (G_LIKELY(slot))
		__builtin_prefetch(slot, 1);
	else
		block_shards_prefetch(&table->shards, address);
}
