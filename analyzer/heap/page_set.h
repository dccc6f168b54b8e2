/* The pages of an address space that heap blocks have ever lain on. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "analyzer/base/id_map.h"

/** A trace does not tell the page size. This is the usual one, and the least. */
#define HEAP_PAGE_BYTES 4096
#define REGION_PAGES 16384
/** A terabyte of heap. Pages beyond that are left out. */
#define MAX_REGIONS 16384

struct page_region {
	/** That of its first page, divided by REGION_PAGES. */
	uint64_t number;
	/** Its place in `regions`. */
	uint32_t index;
	uint64_t bits[REGION_PAGES / 64];
};

/** All zeroes is empty. */
struct page_set {
	/** The one that was last added to, or NULL. */
	struct page_region *recent;
	uint64_t count;
	/** Of struct page_region *, or NULL. */
	GPtrArray *regions;
	/** From a region's number to its index plus one. */
	struct id_map places;
};

void page_set_clear(struct page_set *set);

/** Returns the region of the page with the number @page, or NULL. */
struct page_region *page_set_region(const struct page_set *set, uint64_t page);

static inline bool page_region_has(const struct page_region *region, uint64_t page)
{
	return region->bits[page % REGION_PAGES / 64] >> page % 64 & 1;
}

void page_set_add_slowly(struct page_set *set, uint64_t first, uint64_t last);

/** Adds the pages of the bytes from @address to @address + @size. */
static inline void page_set_add(struct page_set *set, uint64_t address, uint64_t size)
{
	uint64_t first = address / HEAP_PAGE_BYTES;
	uint64_t last = (address + size - (size != 0)) / HEAP_PAGE_BYTES;
	const struct page_region *region = set->recent;

	if (G_UNLIKELY(first != last || !region || region->number != first / REGION_PAGES ||
		       !page_region_has(region, first)))
		page_set_add_slowly(set, first, last);
}
