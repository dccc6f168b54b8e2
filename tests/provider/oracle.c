/*
 * Preloaded, it takes the stack of every allocation with the fast walk, its shortcuts and with the
 * compiler's unwinder, and aborts where they differ. At exit it prints how many stacks it compared.
 */
#include <stdio.h>
#include <stdlib.h>

#include "unwind/shortcuts.h"
#include "unwind/walk_library.h"

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

/* The programs that it is used on have one thread. */
static struct walker fast, library;
static unsigned long compared, recognised;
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

static uint32_t walker_id(const struct walker *walker)
{
	return walker->frames[walker->depth].hash | WIRE_FIRST_STACK;
}

/* Learns every stack, not just those that recur, so as to make as many wrong guesses as it can. */
static void shortcut_compare(const void *frame)
{
	struct shortcut *shortcut = shortcut_for(&fast, frame);
	uint32_t id = shortcut_take(&fast, shortcut, frame);

	if (id && id != walker_id(&library))
		abort();
	recognised += id != 0;
	shortcut_learn(&fast, shortcut, walker_id(&fast));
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
	if (has_fast)
		shortcut_compare(CALLER_FRAME());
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
	fprintf(stderr, "recognised %lu compared %lu\n", recognised, compared);
}
