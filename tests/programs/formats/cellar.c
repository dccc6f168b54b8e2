/* One failed call, a leaked list of three blocks, and a block that a variable keeps. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct cask {
	struct cask *next;
	char wine[992];
};

static struct cask *volatile spilling;
static void *volatile reserve;
static volatile size_t ocean = PTRDIFF_MAX / 2;

static void spill(void)
{
	for (int i = 0; i < 3; i++) {
		struct cask *cask = malloc(sizeof(*cask));

		cask->next = spilling;
		spilling = cask;
	}
	spilling = NULL;
}

/* Overwrites the stale pointers that spill() left on the stack. */
static void mop(void)
{
	char floor[4096];

	explicit_bzero(floor, sizeof(floor));
}

int main(void)
{
	spill();
	mop();
	reserve = malloc(ocean);
	reserve = malloc(5000);
	return 0;
}
