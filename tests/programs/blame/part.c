/* Copied into one folder or another, and built with NAME and BYTES. */
#include <stdlib.h>

#ifndef BYTES
#define BYTES 1
#endif

static void *volatile kept;

void NAME(void)
{
	kept = malloc(BYTES);
}
