/* Allocates from 131,072 different stacks. */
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

int main(void)
{
	for (unsigned route = 0; route < 1U << DEPTH; route++)
		left(route, DEPTH);
	return 0;
}
