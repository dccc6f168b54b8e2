/* usage: live_set BLOCKS REPLACEMENTS. Keeps BLOCKS blocks live, and replaces random ones. */
#include <stdlib.h>

static void **volatile blocks;

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;

	long count = strtol(argv[1], NULL, 10);
	unsigned seed = 1;

	blocks = calloc(count, sizeof(*blocks));
	for (long i = 0; i < count; i++)
		blocks[i] = malloc(16 + i % 64);
	for (long left = strtol(argv[2], NULL, 10); count > 0 && left > 0; left--) {
		long i = rand_r(&seed) % count;

		free(blocks[i]);
		blocks[i] = malloc(16 + left % 64);
	}
	return 0;
}
