#include "analyzer/symbols/shared_pages.h"

#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "analyzer/base/out_of_memory.h"

/* Below this a copy is as cheap, and does not count against vm.max_map_count. */
#define MIN_SHARED_BYTES ((size_t)128 << 10)

struct shared_mapping {
	void *start;
	size_t size;
};

static void mapping_destroy(void *item)
{
	struct shared_mapping *mapping = item;

	munmap(mapping->start, mapping->size);
	g_free(mapping);
}

static GBytes *mapping_create(size_t size, int protection, int flags, int fd)
{
	if (!size)
		return g_bytes_new(NULL, 0);

	struct shared_mapping mapping = {mmap(NULL, size, protection, MAP_SHARED | flags, fd, 0),
					 size};

	if (mapping.start == MAP_FAILED) {
		out_of_memory_rule_out();
		return NULL;
	}
	return g_bytes_new_with_free_func(mapping.start, size, mapping_destroy,
					  g_memdup2(&mapping, sizeof(mapping)));
}

GBytes *shared_pages_allocate(size_t size)
{
	return mapping_create(size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | MAP_NORESERVE, -1);
}

GBytes *shared_pages_map_file(int fd, size_t size)
{
	return mapping_create(size, PROT_READ, 0, fd);
}

size_t shared_pages_reserve(GBytes *content, size_t *end)
{
	size_t size, page = getpagesize();
	uintptr_t bytes = (uintptr_t)g_bytes_get_data(content, &size);
	bool has_own_pages = size >= MIN_SHARED_BYTES;
	size_t start = has_own_pages ? roundup(*end, page) + bytes % page : *end;

	*end = has_own_pages ? roundup(start + size, page) : start + size;
	return start;
}

static bool pages_repeat(const uint8_t *bytes, size_t size, uint8_t *place)
{
	size_t before = (uintptr_t)bytes % getpagesize(), length = before + size;
	/*
	 * An old size of 0 asks for a second mapping. Asked to put that at @place at once, Linux
	 * would unmap what is there even where it then refuses.
	 */
	void *second = mremap((void *)(bytes - before), 0, length, MREMAP_MAYMOVE);

	if (second == MAP_FAILED)
		return false;
	if (mremap(second, length, length, MREMAP_MAYMOVE | MREMAP_FIXED, place - before) !=
	    MAP_FAILED)
		return true;
	munmap(second, length);
	return false;
}

void shared_pages_place(GBytes *content, uint8_t *place)
{
	size_t size;
	const uint8_t *bytes = g_bytes_get_data(content, &size);

	if (size && (size < MIN_SHARED_BYTES || !pages_repeat(bytes, size, place)))
		memcpy(place, bytes, size);
}
