/*
 * What a program maps by itself, in whole pages. Anonymous memory, files and reservations each
 * have a ledger. A mapping may be cut into pieces, and is freed when its last page goes.
 */
#pragma once

#include "analyzer/heap/profile.h"

/** A trace does not tell the page size. Every larger one is a multiple of this. */
#define MAPPING_PAGE_BYTES 4096

/** One process's mappings. All zeroes is none. */
struct mappings {
	/** Its keys are disjoint struct piece, by address. */
	GTree *pieces;
};

void mappings_clear(struct mappings *mappings);

/**
 * Takes an mmap, munmap or mremap into @profile's ledgers. What it maps is counted in @group,
 * unless that is GROUP_EXCLUDED; what it unmaps is released in any case.
 */
void mappings_take(struct mappings *mappings, struct profile *profile, const struct record *record,
		   uint32_t group);
