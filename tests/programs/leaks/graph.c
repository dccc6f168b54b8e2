/*
 * Builds the graph that standard input describes, in lines of numbers: first the count of blocks,
 * then "FROM SLOT TO OFFSET" for each pointer. A negative FROM is one of the four variables. Block
 * N has 256 + N bytes and a stack of its own, so that a report tells it from the others.
 */
#include <stdio.h>
#include <stdlib.h>

#define SLOTS 32

static char *volatile north[SLOTS], *volatile east[SLOTS], *volatile south[SLOTS];
static _Thread_local char *volatile west[SLOTS];

static char *make(int path, size_t size)
{
	if (!path)
		return malloc(size);
	if (path % 2)
		return make(path / 2, size);
	return make(path / 2, size);
}

int main(void)
{
	char *volatile *roots[] = {north, east, south, west};
	int count, from, slot, to, offset;

	if (scanf("%d", &count) != 1)
		return 2;

	char **blocks = calloc(count, sizeof(*blocks));

	for (int i = 0; i < count; i++)
		blocks[i] = make(i + 1, 256 + i);
	while (scanf("%d %d %d %d", &from, &slot, &to, &offset) == 4)
		(from < 0 ? roots[-from - 1] : (char **)blocks[from])[slot] = blocks[to] + offset;
	free(blocks);
	return 0;
}
