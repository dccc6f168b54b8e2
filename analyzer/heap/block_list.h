/* The blocks that were live at one moment, in the order of their addresses. */
#pragma once

#include "analyzer/base/id_map.h"

#include <glib.h>
#include <stdbool.h>

struct __attribute__((packed, aligned(4))) listed_block {
	uint64_t address;
	uint64_t size : 62;
	/** Whether it is a root. */
	uint64_t is_excused : 1;
	/** Whether it counts in this process's figures. */
	uint64_t is_counted : 1;
	/** Its cell, which is an ancestor's if it is inherited. ID_NONE if it was not selected. */
	uint32_t cell;
};

struct block_list {
	/** Of struct listed_block. */
	GArray *blocks;
	/** The address of every so many blocks, which a search can keep in the processor's cache.
	 */
	uint64_t *landmarks;
	uint32_t landmark_count;
};

void block_list_init(struct block_list *list);
void block_list_deinit(struct block_list *list);

/** Comes after the last block is added, and before any search. */
void block_list_sort(struct block_list *list);

static inline struct listed_block *listed_block_at(const struct block_list *list, uint32_t index)
{
	return &g_array_index(list->blocks, struct listed_block, index);
}

/** For each of @count @addresses, finds the last block that starts at or before it, or ID_NONE. */
void block_list_find(const struct block_list *list, const uint64_t *addresses, size_t count,
		     uint32_t *found);
