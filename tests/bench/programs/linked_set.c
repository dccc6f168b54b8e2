/*
 * usage: linked_set BLOCKS. Leaves BLOCKS blocks with two pointers each: one to the next of a list,
 * and one to a random block. A global holds the first half, and the second half is leaked.
 */
#include <stdlib.h>

struct node {
	struct node *next, *other;
};

static struct node *volatile kept;

int main(int argc, char **argv)
{
	long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
	long half = count / 2;
	unsigned seed = 1;

	if (half <= 0)
		return 2;

	struct node **nodes = calloc(count, sizeof(struct node *));

	for (long i = 0; i < count; i++)
		nodes[i] = malloc(sizeof(struct node));
	for (long i = 0; i < count; i++) {
		nodes[i]->next = nodes[i + 1 == half ? 0 : (i + 1) % count];
		nodes[i]->other = nodes[rand_r(&seed) % (i < half ? half : count)];
	}
	kept = nodes[0];
	free(nodes);
	return 0;
}
