#include "guest/slot_mapping.h"

#include <sys/mman.h>

#include "base/system.h"

/*
 * Address space that the program could miss for a moment, under `ulimit -v`. Each hop takes three
 * system calls, so shorter ones would slow the start of a thread that has many before it.
 */
#define MAX_HOP_BYTES (16 * SHARED_SLOT_BYTES)
/* A multiple of any page size. */
#define MIN_HOP_BYTES SHARED_HEADER_BYTES

/* With an old size of 0, mremap() maps the same file again, from where @from is in it. */
static char *mapping_copy(const void *from, size_t bytes)
{
	return system_call_address(SYSTEM_CALL(SYS_mremap, from, 0, bytes, MREMAP_MAYMOVE));
}

/* A copy cannot start anywhere else, so this maps up to the slot in hops, and drops the front. */
void *slot_map(struct shared_header *header, size_t offset, size_t bytes)
{
	char *reached = NULL;

	for (size_t hop = MAX_HOP_BYTES; offset;) {
		hop = hop < offset ? hop : offset;

		char *copy = mapping_copy(reached ?: (char *)header, hop + bytes);

		if (!copy && hop > MIN_HOP_BYTES) {
			hop = hop / (2 * MIN_HOP_BYTES) * MIN_HOP_BYTES;
			continue;
		}
		pages_unmap(reached, bytes);
		if (!copy)
			return NULL;
		pages_unmap(copy, hop);
		reached = copy + hop;
		offset -= hop;
	}
	return reached;
}

void slot_unmap(void *slot, size_t bytes)
{
	pages_unmap(slot, bytes);
}
