/* usage: thicket [DEPTH]. Allocates from 2^DEPTH different stacks, by default 131,072. */
#include <stdlib.h>

#define DEPTH 17

typedef void (*step)(unsigned route, int depth);

static void left(unsigned route, int depth);
static void right(unsigned route, int depth);

static const step turns[] = {left, right};
static void *volatile kept;

static void left(unsigned route, int depth)
{
	if (depth)
		turns[route & 1](route >> 1, depth - 1);
	else
		kept = malloc(16);
}

static void right(unsigned route, int depth)
{
	if (depth)
		turns[route & 1](route >> 1, depth - 1);
	else
		kept = malloc(48);
}

int main(int argc, char **argv)
{
	int depth = argc > 1 ? (int)strtol(argv[1], NULL, 10) : DEPTH;

	for (unsigned route = 0; route < 1U << depth; route++)
		left(route, depth);
	return 0;
}
