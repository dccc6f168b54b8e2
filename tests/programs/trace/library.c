/* Built several times, with different names and sizes but the same layout. */
#include <stdlib.h>

#ifndef NAME
#define NAME apple
#define SIZE 5000
#endif

#define PASTE(a, b) a##b
#define NAMED(prefix, suffix) PASTE(prefix, suffix)

static void *volatile kept;

__attribute__((constructor)) static void NAMED(NAME, _construct)(void)
{
	kept = malloc(SIZE + 1);
}

void NAMED(NAME, _allocate)(void)
{
	kept = malloc(SIZE); /* the library's line */
}
