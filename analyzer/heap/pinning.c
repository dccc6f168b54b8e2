#include "analyzer/heap/pinning.h"

/* Free heap below this part of the live heap is not worth two passes over all blocks. */
#define LEAST_FREE_SHARE 16

struct page_use {
	uint32_t used_bytes;
	/** How many free pages lie right below it. */
	uint32_t free_pages;
};

struct pinning {
	const struct page_set *pages;
	/** By a region's index, and then by page. */
	struct page_use *uses;
	struct ledger *heap;
	/** The share of the pinned memory that is still resident. */
	double scale;
	/** What rounding has dropped so far. */
	double carry_bytes;
};

static struct page_use *use_at(const struct pinning *pinning, const struct page_region *region,
			       uint64_t page)
{
	return &pinning->uses[(size_t)region->index * REGION_PAGES + page % REGION_PAGES];
}

/* Takes the next page's part off the range, and returns that page's use, or NULL. */
static struct page_use *piece_take(const struct pinning *pinning, uint64_t *address, uint64_t end,
				   uint32_t *bytes)
{
	uint64_t page = *address / HEAP_PAGE_BYTES;
	const struct page_region *region = page_set_region(pinning->pages, page);

	*bytes = MIN(end - *address, HEAP_PAGE_BYTES - *address % HEAP_PAGE_BYTES);
	*address += *bytes;
	return region && page_region_has(region, page) ? use_at(pinning, region, page) : NULL;
}

static uint64_t block_end_address(uint64_t address, const struct block *block)
{
	return block_is_lone(address, block->size) ? address
						   : address + block_chunk_bytes(block->size);
}

static void block_occupy(uint64_t address, const struct block *block, void *pinning)
{
	for (uint64_t end = block_end_address(address, block); address < end;) {
		uint32_t bytes;
		struct page_use *use = piece_take(pinning, &address, end, &bytes);

		if (use)
			use->used_bytes += bytes;
	}
}

static uint64_t use_pinned_bytes(const struct page_use *use)
{
	return ((uint64_t)use->free_pages + 1) * HEAP_PAGE_BYTES -
	       MIN(use->used_bytes, HEAP_PAGE_BYTES);
}

static int region_compare(const void *left, const void *right)
{
	uint64_t a = (*(const struct page_region *const *)left)->number;
	uint64_t b = (*(const struct page_region *const *)right)->number;

	return (a > b) - (a < b);
}

/* Gives each run of free pages to the page above it. Returns all that is pinned. */
static uint64_t runs_assign(const struct pinning *pinning)
{
	g_autoptr(GPtrArray) regions = g_ptr_array_copy(pinning->pages->regions, NULL, NULL);
	uint64_t pinned_bytes = 0;
	uint64_t page = 0;
	uint32_t run = 0;

	g_ptr_array_set_free_func(regions, NULL);
	g_ptr_array_sort(regions, region_compare);
	for (guint i = 0; i < regions->len; i++) {
		const struct page_region *region = regions->pdata[i];
		uint64_t first = region->number * REGION_PAGES;

		run = page == first ? run : 0;
		for (page = first; page < first + REGION_PAGES; page++) {
			struct page_use *use = use_at(pinning, region, page);

			if (!page_region_has(region, page)) {
				run = 0;
			} else if (!use->used_bytes) {
				run++;
			} else {
				use->free_pages = run;
				pinned_bytes += use_pinned_bytes(use);
				run = 0;
			}
		}
	}
	return pinned_bytes;
}

static void block_charge(uint64_t address, const struct block *block, void *data)
{
	struct pinning *pinning = data;

	for (uint64_t end = block_end_address(address, block); address < end;) {
		uint32_t bytes;
		const struct page_use *use = piece_take(pinning, &address, end, &bytes);

		if (use)
			pinning->carry_bytes += pinning->scale * (double)use_pinned_bytes(use) *
						bytes / use->used_bytes;
	}

	uint64_t whole_bytes = (uint64_t)pinning->carry_bytes;

	pinning->carry_bytes -= (double)whole_bytes;
	if (whole_bytes)
		ledger_rare_figures(pinning->heap, block->cell)->pinned_bytes += whole_bytes;
}

void pinning_assign(struct ledger *heap, const struct block_table *blocks,
		    const struct page_set *pages, const struct resident_parts *parts)
{
	if (!pages->regions || parts->heap_free_bytes <= parts->heap_live_bytes / LEAST_FREE_SHARE)
		return;

	g_autofree struct page_use *uses =
		g_new0(struct page_use, (size_t)pages->regions->len * REGION_PAGES);
	struct pinning pinning = {pages, uses, heap, 0, 0};

	block_table_each(blocks, block_occupy, &pinning);

	uint64_t pinned_bytes = runs_assign(&pinning);

	if (!pinned_bytes)
		return;
	pinning.scale = MIN(1, (double)parts->heap_free_bytes / (double)pinned_bytes);
	block_table_each(blocks, block_charge, &pinning);
}
