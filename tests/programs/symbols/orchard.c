/* The C half: inlined calls two deep, a static function, and code that GCC moves or clones. */
#include <stdio.h>

#include "orchard.h"

void *volatile kept;

static inline __attribute__((always_inline)) void *row_dig(size_t size)
{
	kept = basket_take(size + 1); /* at: row_dig */
	return kept;
}

static __attribute__((noinline)) int tree_prune(int branches, int season)
{
	for (int i = 0; i < branches; i++)
		free(row_dig(season + i));
	return branches * season;
}

__attribute__((noinline)) void *orchard_plant(size_t size)
{
	void *row = row_dig(size); /* at: orchard_plant */

	if (__builtin_expect(size > 1000, 0)) {
		fprintf(stderr, "no room for %zu\n", size);
		abort();
	}
	return row;
}

int main(int argc, char **argv)
{
	(void)argv;
	kept = orchard_plant(699 + argc); /* at: main */
	return tree_prune(argc + 1, 4) + cellar_fill(argc + 2) < 0;
}
