#include "analyzer/heap/block_list.h"

#include <string.h>

#include "analyzer/heap/prefetch.h"

#define DIGIT_BITS 11
#define DIGIT_VALUES (1 << DIGIT_BITS)
#define BLOCKS_PER_LANDMARK 8

void block_list_init(struct block_list *list)
{
	*list = (struct block_list){.blocks =
					    g_array_new(FALSE, FALSE, sizeof(struct listed_block))};
}

void block_list_deinit(struct block_list *list)
{
	g_clear_pointer(&list->blocks, g_array_unref);
	g_clear_pointer(&list->landmarks, g_free);
}

static void digit_sort(const struct listed_block *from, struct listed_block *to, uint32_t count,
		       int shift)
{
	uint32_t places[DIGIT_VALUES + 1] = {0};

	for (uint32_t i = 0; i < count; i++)
		places[(from[i].address >> shift) % DIGIT_VALUES + 1]++;
	for (int digit = 1; digit < DIGIT_VALUES; digit++)
		places[digit] += places[digit - 1];
	for (uint32_t i = 0; i < count; i++)
		to[places[(from[i].address >> shift) % DIGIT_VALUES]++] = from[i];
}

/* A radix sort, on only the bits in which addresses differ. Its time is linear in the count. */
void block_list_sort(struct block_list *list)
{
	uint32_t count = list->blocks->len;
	struct listed_block *blocks = (struct listed_block *)(void *)list->blocks->data;
	struct listed_block *spare = g_new(struct listed_block, count);
	struct listed_block *sorted = blocks;
	uint64_t differing = 0;

	for (uint32_t i = 0; i < count; i++)
		differing |= blocks[i].address ^ blocks[0].address;
	while (differing) {
		int shift = __builtin_ctzll(differing);
		struct listed_block *to = sorted == blocks ? spare : blocks;

		digit_sort(sorted, to, count, shift);
		sorted = to;
		differing &= ~((uint64_t)(DIGIT_VALUES - 1) << shift);
	}
	if (sorted != blocks)
		memcpy(blocks, sorted, count * sizeof(*blocks));
	g_free(spare);
	list->landmark_count = (count + BLOCKS_PER_LANDMARK - 1) / BLOCKS_PER_LANDMARK;
	list->landmarks = g_new(uint64_t, list->landmark_count);
	for (uint32_t i = 0; i < list->landmark_count; i++)
		list->landmarks[i] = blocks[(size_t)i * BLOCKS_PER_LANDMARK].address;
}

static uint32_t landmark_search(const struct block_list *list, uint32_t landmark, uint64_t address)
{
	uint32_t first = landmark * BLOCKS_PER_LANDMARK;
	uint32_t end = MIN(first + BLOCKS_PER_LANDMARK, list->blocks->len);
	/* Before the very first block this wraps round to ID_NONE. */
	uint32_t found = first - 1;

	for (uint32_t i = first; i < end; i++)
		found += listed_block_at(list, i)->address <= address;
	return found;
}

/* The searches go in step, so that their cache misses overlap. */
void block_list_find(const struct block_list *list, const uint64_t *addresses, size_t count,
		     uint32_t *found)
{
	memset(found, 0, count * sizeof(*found));
	for (uint32_t width = list->landmark_count; width > 1; width -= width / 2)
		for (size_t i = 0; i < count; i++)
			found[i] += width / 2 & -(uint32_t)(list->landmarks[found[i] + width / 2] <=
							    addresses[i]);
	for (size_t i = 0; list->landmark_count && i < count; i++) {
		const struct listed_block *first =
			listed_block_at(list, found[i] * BLOCKS_PER_LANDMARK);

		prefetch_two_lines(first);
		__builtin_prefetch(first + BLOCKS_PER_LANDMARK - 1);
	}
	for (size_t i = 0; i < count; i++)
		found[i] = landmark_search(list, found[i], addresses[i]);
}
