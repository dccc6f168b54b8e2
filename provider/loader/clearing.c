#include "loader/clearing.h"

#include <string.h>
#include <sys/auxv.h>

#include "base/system.h"
#include "loader/next.h"

/* A larger block is cleared by the kernel, so that pages which were never touched stay so. */
#define MAX_WRITTEN_BYTES (256 << 10)

static struct {
	__typeof__(malloc) *malloc, *valloc, *pvalloc;
	__typeof__(realloc) *realloc;
	__typeof__(posix_memalign) *posix_memalign;
	__typeof__(memalign) *aligned_alloc, *memalign;
	/** NULL if the allocator has none. */
	__typeof__(malloc_usable_size) *usable_size;
} plain;

void clearing_clear(void *start, size_t bytes)
{
	if (bytes > MAX_WRITTEN_BYTES) {
		uintptr_t page_mask = getauxval(AT_PAGESZ) - 1;
		size_t head_bytes = -(uintptr_t)start & page_mask;
		size_t page_bytes = (bytes - head_bytes) & ~page_mask;
		char *pages = (char *)start + head_bytes;

		if (!SYSTEM_CALL(SYS_madvise, pages, page_bytes, MADV_DONTNEED)) {
			memset(pages + page_bytes, 0, bytes - head_bytes - page_bytes);
			bytes = head_bytes;
		}
	}
	memset(start, 0, bytes);
}

/* All that the block can hold, for realloc may let it grow into that. */
static void *block_clear(void *block, size_t kept_bytes, size_t size)
{
	size_t bytes = block && plain.usable_size ? plain.usable_size(block) : size;

	if (block && bytes > kept_bytes)
		clearing_clear((char *)block + kept_bytes, bytes - kept_bytes);
	return block;
}

static void *malloc_cleared(size_t size)
{
	return block_clear(plain.malloc(size), 0, size);
}

static void *valloc_cleared(size_t size)
{
	return block_clear(plain.valloc(size), 0, size);
}

static void *pvalloc_cleared(size_t size)
{
	return block_clear(plain.pvalloc(size), 0, size);
}

static void *realloc_cleared(void *old, size_t size)
{
	size_t kept_bytes = !old ? 0 : plain.usable_size ? plain.usable_size(old) : size;

	return block_clear(plain.realloc(old, size), kept_bytes, size);
}

static int posix_memalign_cleared(void **out, size_t alignment, size_t size)
{
	int result = plain.posix_memalign(out, alignment, size);

	if (!result)
		block_clear(*out, 0, size);
	return result;
}

static void *aligned_alloc_cleared(size_t alignment, size_t size)
{
	return block_clear(plain.aligned_alloc(alignment, size), 0, size);
}

static void *memalign_cleared(size_t alignment, size_t size)
{
	return block_clear(plain.memalign(alignment, size), 0, size);
}

/* An allocator may leave some functions to libc, and neither can measure the other's blocks. */
static bool is_allocators(const void *function)
{
	return !next.allocator.end || next_is_allocators(function);
}

#define CLEARED_FUNCTIONS(X) \
	X(malloc) X(valloc) X(pvalloc) X(realloc) X(posix_memalign) X(aligned_alloc) X(memalign)

#define CLEARING_INSERT(name)   \
	plain.name = next.name; \
	next.name = next.name && is_allocators(next.name) ? name##_cleared : next.name;

void clearing_begin(void)
{
	if (plain.malloc)
		return;

	void *usable_size = next_find_optional("malloc_usable_size");

	plain.usable_size = is_allocators(usable_size) ? usable_size : NULL;
	CLEARED_FUNCTIONS(CLEARING_INSERT)
}

#define CLEARING_UNWRAP(name) \
	function = function == (uintptr_t)name##_cleared ? (uintptr_t)plain.name : function;

uintptr_t clearing_unwrap(uintptr_t function)
{
	CLEARED_FUNCTIONS(CLEARING_UNWRAP)
	return function;
}
