/*
 * The blocks that a program's own pool allocators report. They lie inside memory that the heap
 * already counts, so they have a ledger of their own.
 */
#pragma once

#include "analyzer/heap/ledger.h"

/** One process's pools. All zeroes is none. */
struct pools {
	GHashTable *by_handle;
};

void pools_clear(struct pools *pools);

/** Takes a WIRE_OP_POOL_ALLOC, which is counted in @cell unless that is ID_NONE. */
void pools_allocate(struct pools *pools, struct ledger *ledger, const struct wire_op *op,
		    uint32_t cell);

/** Takes a WIRE_OP_POOL_FREE. */
void pools_free(struct pools *pools, struct ledger *ledger, const struct wire_op *op);
