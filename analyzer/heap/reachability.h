/*
 * Gives each block of a graph its class, and its keeper or its leaked structure. Every search is
 * breadth-first and linear, so no shape of graph overflows a stack.
 *
 * A reachable block is charged to one keeper: the nearest, of the first rank that reaches it. It is
 * shared if another keeper of that rank reaches it too. What a keeper has and does not share is
 * exactly what it dominates, and would go if it let go.
 */
#pragma once

#include "analyzer/heap/pointer_graph.h"

struct block_fate {
	/** An enum block_class. */
	uint8_t class : 2;
	/** An enum root_rank, if it is reachable. */
	uint8_t rank : 3;
	/** Shared if it is reachable, and indirect if it is leaked. */
	uint8_t is_in_part : 1;
	uint8_t is_seen : 1;
};

/** Both arrays are by block. The caller frees them. */
struct block_fates {
	struct block_fate *fates;
	/** The way to a reachable block, or the first block of a leaked one's structure. */
	uint32_t *origins;
};

/** Adds to the ways of @findings. */
struct block_fates reachability_find(const struct pointer_graph *graph, uint32_t excused_keeper,
				     const struct ledger *heap, struct leak_findings *findings);
