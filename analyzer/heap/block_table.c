#include "analyzer/heap/block_table.h"

#define PAGE_SLOTS (BLOCK_PAGE_BYTES / BLOCK_ALIGNMENT)
/* 12 MiB of slots, for 16 MiB of the traced heap. */
#define MAX_PAGES 4096
/* Most processes of a build or a script never get this far, and are spared the directory. */
#define BUSY_PUTS 4096

static struct page_slot *slot_claim(struct block_table *table, uint64_t address)
{
	struct block_page *page = block_page_at(table, address);

	if (!page->tag && table->page_count < MAX_PAGES && address % BLOCK_ALIGNMENT == 0) {
		page->tag = address - address % BLOCK_PAGE_BYTES + BLOCK_PAGE_BYTES / 2;
		page->slots = g_new0(struct page_slot, PAGE_SLOTS);
		table->page_count++;
	}
	return block_slot_at(table, address);
}

static bool block_place(struct block_table *table, uint64_t address, const struct block *block,
			struct block *old)
{
	struct page_slot *slot = table->directory ? slot_claim(table, address) : NULL;

	if (!slot)
		return block_shards_put(&table->shards, address, block, old);

	bool was_taken = block_table_take(table, address, old);

	*slot = (struct page_slot){block->birth_tick & BLOCK_TICK_MASK,
				   MIN(block->size, UINT16_MAX), block->cell + 1};
	if (block->size >= UINT16_MAX)
		block_shards_put(&table->shards, address, block, old);
	return was_taken;
}

static void block_move(uint64_t address, const struct block *block, void *table)
{
	struct block none;

	block_place(table, address, block, &none);
}

bool block_table_put_slowly(struct block_table *table, uint64_t address, const struct block *block,
			    struct block *old)
{
	if (!table->directory && ++table->puts == BUSY_PUTS) {
		struct block_shards before = table->shards;

		table->shards = (struct block_shards){0};
		table->directory = g_new0(struct block_page, BLOCK_DIRECTORY_PAGES);
		block_shards_each(&before, block_move, table);
		block_shards_clear(&before);
	}
	return block_place(table, address, block, old);
}

void block_table_each(const struct block_table *table, block_visitor visit, void *data)
{
	for (size_t i = 0; table->directory && i < BLOCK_DIRECTORY_PAGES; i++) {
		const struct block_page *page = &table->directory[i];

		for (size_t at = 0; page->slots && at < PAGE_SLOTS; at++) {
			const struct page_slot *slot = &page->slots[at];

			if (slot->cell && slot->size < UINT16_MAX)
				visit(page->tag - BLOCK_PAGE_BYTES / 2 + at * BLOCK_ALIGNMENT,
				      &(struct block){slot->size, slot->birth_tick, slot->cell - 1},
				      data);
		}
	}
	block_shards_each(&table->shards, visit, data);
}

void block_table_clear(struct block_table *table)
{
	for (size_t i = 0; table->directory && i < BLOCK_DIRECTORY_PAGES; i++)
		g_free(table->directory[i].slots);
	g_free(table->directory);
	block_shards_clear(&table->shards);
	*table = (struct block_table){0};
}
