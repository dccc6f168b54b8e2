// Sites whose true totals are known, to hold estimates against.
#include <new>

#include "scenario.h"

CHURNER(small_temporary, 24)
LEAKER(small_leak, 100)
LEAKER(large_leak, 1000000)

FRAME static void overlapping()
{
	char *volatile first = new char[200];
	char *volatile second = new char[200];
	delete[] first;
	delete[] second;
}

FRAME static void growing()
{
	kept = realloc(kept = malloc(50), 350);
	free(kept);
}

static int mixed()
{
	for (int i = 0; i < 200000; i++) {
		small_temporary();
		small_leak();
		overlapping();
		growing();
	}
	large_leak();
	return 0;
}

SCENARIOS(SCENARIO(mixed))
