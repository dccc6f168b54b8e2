/* A library that allocates in its constructor, in a call and in its thread-local data. */
#include <stdlib.h>
#include <sys/mman.h>

#ifndef WORK
#define WORK part_leaks
#endif

static void *volatile state, *volatile kept;
static __thread volatile char calls[200];

__attribute__((constructor)) static void part_begins(void)
{
	state = malloc(120);
}

void (*part_on_end)(void);

__attribute__((destructor)) static void part_ends(void)
{
	free(state);
	if (part_on_end)
		part_on_end();
}

__attribute__((noinline)) static void WORK(void)
{
	kept = malloc(30);
}

int part_work(void);

int part_work(void)
{
	WORK();
#ifdef MAPS
	munmap(mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
#endif
	return ++calls[0];
}
