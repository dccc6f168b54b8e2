/*
 * Which live blocks keep free heap from going back to the system. A page with any live block on it
 * cannot go, and glibc's malloc shrinks a heap only from its top. So the blocks on a page pin the
 * rest of that page, and the free pages right below it.
 */
#pragma once

#include "analyzer/heap/block_table.h"
#include "analyzer/heap/ledger.h"
#include "analyzer/heap/residence.h"

/** Adds to the `pinned_bytes` of the cells of one process's @blocks: at most its free heap. */
void pinning_assign(struct ledger *heap, const struct block_table *blocks,
		    const struct page_set *pages, const struct resident_parts *parts);
