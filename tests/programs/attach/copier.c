/* For each line, makes blocks and forgets them. With "copy" it frees them through a pointer. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK_COUNT 50

static void (*volatile destroy)(void *);
static void *volatile blocks[BLOCK_COUNT];

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "copy"))
		destroy = free;
	for (char line[16]; fgets(line, sizeof(line), stdin);) {
		int count = strcmp(line, "work\n") ? 0 : BLOCK_COUNT;

		for (int i = 0; i < count; i++)
			blocks[i] = malloc(100);
		for (int i = 0; i < count; i++) {
			if (destroy)
				destroy(blocks[i]);
			blocks[i] = NULL;
		}
		puts("done");
		fflush(stdout);
	}
	return 0;
}
