/*
 * Preloaded, it takes the stack of every allocation with the fast walk and with the compiler's
 * unwinder, and aborts where they differ. At exit it prints how many stacks it compared.
 */
#include <stdio.h>
#include <stdlib.h>

#include "unwind/walk_library.h"

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

/* The programs that it is used on have one thread. */
static struct walker fast, library;
static unsigned long compared;
static bool is_busy;

static bool walkers_agree(void)
{
	for (uint32_t i = 0; i < fast.depth && i < library.depth; i++)
		if (walker_address(&fast, i) != walker_address(&library, i))
			return false;
	return fast.depth == library.depth && fast.stop == library.stop &&
	       fast.frames[fast.depth].hash == library.frames[library.depth].hash;
}

static void walker_print(const char *name, const struct walker *walker)
{
	fprintf(stderr, "%s, stop %d:", name, walker->stop);
	for (uint32_t i = 0; i < walker->depth; i++)
		fprintf(stderr, " %#lx", walker_address(walker, i));
	fputc('\n', stderr);
}

ALWAYS_INLINE void stacks_compare(void)
{
	if (is_busy)
		return;
	is_busy = true;

	bool has_fast = walker_capture(&fast, CALLER_FRAME(), WIRE_MAX_DEPTH);
	bool has_library = walk_library(&library, false, WIRE_MAX_DEPTH);

	if (has_fast != has_library || (has_fast && !walkers_agree())) {
		walker_print("fast", &fast);
		walker_print("library", &library);
		abort();
	}
	compared += has_fast;
	is_busy = false;
}

USTACK_EXPORT void *malloc(size_t size)
{
	stacks_compare();
	return __libc_malloc(size);
}

USTACK_EXPORT void *calloc(size_t count, size_t size)
{
	stacks_compare();
	return __libc_calloc(count, size);
}

USTACK_EXPORT void *realloc(void *old, size_t size)
{
	stacks_compare();
	return __libc_realloc(old, size);
}

__attribute__((destructor)) static void count_print(void)
{
	fprintf(stderr, "compared %lu\n", compared);
}
