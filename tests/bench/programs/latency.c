/*
 * Times each malloc and free of a loop that calls them from 64 stacks of 4 to 19 frames. Prints the
 * median, the 99th and 99.99th percentiles and the worst, in nanoseconds, clock reading included.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define CALLS 1000000

static long times[2][CALLS];

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

__attribute__((noinline)) static void call_at(int depth, int path, int index)
{
	if (depth && (path & 1)) {
		call_at(depth - 1, path >> 1, index);
		__asm__ volatile("# one caller");
	} else if (depth) {
		call_at(depth - 1, path >> 1, index);
		__asm__ volatile("# another");
	} else {
		long begin = now_ns();
		void *volatile block = malloc(48);
		long middle = now_ns();

		free(block);
		times[1][index] = now_ns() - middle;
		times[0][index] = middle - begin;
	}
}

static int times_compare(const void *left, const void *right)
{
	return (*(const long *)left > *(const long *)right) -
	       (*(const long *)left < *(const long *)right);
}

int main(void)
{
	unsigned seed = 1;

	for (int i = 0; i < CALLS; i++)
		call_at(rand_r(&seed) % 16, rand_r(&seed) % 4, i);
	for (int call = 0; call < 2; call++) {
		long *sorted = times[call];

		qsort(sorted, CALLS, sizeof(*sorted), times_compare);
		printf("%s %ld %ld %ld %ld\n", call ? "free" : "malloc", sorted[CALLS / 2],
		       sorted[CALLS / 100 * 99], sorted[CALLS / 10000 * 9999], sorted[CALLS - 1]);
	}
	return 0;
}
