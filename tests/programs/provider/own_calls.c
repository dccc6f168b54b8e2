/* Calls allocators' own entry points. They are declared here, so that no header is needed. */
#include <dlfcn.h>

#include "scenario.h"

#define WEAK __attribute__((weak))

WEAK void *mallocx(size_t size, int flags);
WEAK void *rallocx(void *block, size_t size, int flags);
WEAK void sdallocx(void *block, size_t size, int flags);
WEAK void *tc_calloc(size_t count, size_t size);
WEAK void *tc_new(size_t size);
WEAK void tc_free(void *block);
WEAK void *mi_zalloc(size_t size);
WEAK char *mi_strdup(const char *text);
WEAK void mi_free(void *block);

/* Each of the next three makes three blocks, of 111 bytes in all, and leaves the one of 100. */
FRAME static void with_jemalloc(void)
{
	sdallocx(malloc(1), 1, 0);
	kept = rallocx(mallocx(10, 0), 100, 0);
}

FRAME static void with_tcmalloc(void)
{
	tc_free(malloc(1));
	free(tc_new(10));
	kept = tc_calloc(4, 25);
}

FRAME static void with_mimalloc(void)
{
	mi_free(malloc(1));
	free(mi_strdup("123456789"));
	kept = mi_zalloc(100);
}

FRAME static int uses_what_is_there(void)
{
	printf("%d %d %d\n", !!mallocx, !!tc_free, !!mi_free);
	if (mallocx)
		with_jemalloc();
	if (tc_free)
		with_tcmalloc();
	if (mi_free)
		with_mimalloc();
	return 0;
}

FRAME static int opens_tbb(void)
{
	void *library = dlopen("libtbbmalloc.so.2", RTLD_NOW);
	void *(*allocate)(size_t) = (void *(*)(size_t))dlsym(library, "scalable_malloc");
	void (*release)(void *) = (void (*)(void *))dlsym(library, "scalable_free");

	release(allocate(7000));
	kept = allocate(7000);
	return 0;
}

FRAME static void make_mask(void *(*allocate)(unsigned bits))
{
	kept = allocate(64);
}

static int opens_libnuma(void)
{
	make_mask(
		(void *(*)(unsigned))dlsym(dlopen("libnuma.so.1", RTLD_NOW), "numa_bitmask_alloc"));
	return 0;
}

#ifdef USES_HEAPS
WEAK void *mi_heap_new(void);
WEAK void *mi_heap_malloc(void *heap, size_t size);

__attribute__((constructor)) static void with_heap(void)
{
	kept = mi_heap_malloc(mi_heap_new(), 10);
}
#endif

SCENARIOS(SCENARIO(uses_what_is_there), SCENARIO(opens_tbb), SCENARIO(opens_libnuma))
