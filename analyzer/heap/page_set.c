#include "analyzer/heap/page_set.h"

void page_set_clear(struct page_set *set)
{
	g_clear_pointer(&set->regions, g_ptr_array_unref);
	id_map_clear(&set->places);
	*set = (struct page_set){0};
}

struct page_region *page_set_region(const struct page_set *set, uint64_t page)
{
	uint32_t place = id_map_find(&set->places, page / REGION_PAGES);

	return place ? set->regions->pdata[place - 1] : NULL;
}

static struct page_region *region_add(struct page_set *set, uint64_t page)
{
	if (!set->regions)
		set->regions = g_ptr_array_new_with_free_func(g_free);
	if (set->regions->len == MAX_REGIONS)
		return NULL;

	struct page_region *region = g_new0(struct page_region, 1);

	region->number = page / REGION_PAGES;
	region->index = set->regions->len;
	g_ptr_array_add(set->regions, region);
	id_map_insert(&set->places, region->number, set->regions->len);
	return region;
}

void page_set_add_slowly(struct page_set *set, uint64_t first, uint64_t last)
{
	for (uint64_t page = first; page <= last; page = (page | 63) + 1) {
		if (!set->recent || set->recent->number != page / REGION_PAGES)
			set->recent = page_set_region(set, page) ?: region_add(set, page);
		if (!set->recent)
			return;

		uint64_t *word = &set->recent->bits[page % REGION_PAGES / 64];
		uint64_t fresh = UINT64_MAX << page % 64 &
				 UINT64_MAX >> (63 - MIN(last, page | 63) % 64) & ~*word;

		if (fresh) {
			set->count += __builtin_popcountll(fresh);
			*word |= fresh;
		}
	}
}
