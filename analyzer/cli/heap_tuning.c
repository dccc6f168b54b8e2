#include "analyzer/cli/heap_tuning.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

#define MAPPED_TABLE_BYTES (128 << 10)
#define MAPPED_LIST_BYTES (32 << 20)
#define KEPT_HEAP_BYTES (128 << 20)
#define HUGE_PAGED_BYTES (30 << 20)

/* The advice stays with the pages when they are free again, and is only advice. */
static void huge_pages_request(void)
{
	char *room = valloc(HUGE_PAGED_BYTES);

	if (room)
		madvise(room, HUGE_PAGED_BYTES, MADV_HUGEPAGE);
	free(room);
}

void heap_tune_for_reading(void)
{
	/* Another thread's arena would grow by a system call for each page. */
	mallopt(M_ARENA_MAX, 1);
	mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_BYTES);
	mallopt(M_MMAP_THRESHOLD, MAPPED_LIST_BYTES);
	huge_pages_request();
	/* Tables grow now. Mapped ones are not copied then, and leave no holes. */
	mallopt(M_MMAP_THRESHOLD, MAPPED_TABLE_BYTES);
}

void heap_tune_for_reporting(void)
{
	/* Large lists come and go, and reusing their pages is faster than new ones. */
	mallopt(M_MMAP_THRESHOLD, MAPPED_LIST_BYTES);
}
