/* Which block points to which, and which roots point to blocks: a census laid over a block list. */
#pragma once

#include "analyzer/heap/block_list.h"
#include "analyzer/heap/leak_findings.h"

/** A pointer is its block's index times two, plus this if it points only into the middle. */
#define POINTER_IS_INTERIOR 1U

static inline uint32_t pointer_block(uint32_t pointer)
{
	return pointer >> 1;
}

struct root_pointer {
	uint32_t pointer;
	uint32_t keeper;
};

struct pointer_graph {
	const struct block_list *list;
	/** By block, and one more: where its pointers start in `pointers`. */
	uint32_t *firsts;
	uint32_t *pointers;
	/** Of struct root_pointer, by enum root_rank. */
	GArray *roots[ROOT_RANK_COUNT];
	/** Whether some of the blocks may have been freed unseen. */
	bool has_copy_of_free;
};

typedef struct pointer_graph PointerGraph;

/** With @has_unseen_blocks, no part of the heap is taken to be free. Starts and ends zeroed. */
bool pointer_graph_init(struct pointer_graph *graph, const struct block_list *list,
			const struct census_file *census, bool has_unseen_blocks,
			const struct census_namer *namer, GError **error);
void pointer_graph_deinit(struct pointer_graph *graph);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PointerGraph, pointer_graph_deinit)
