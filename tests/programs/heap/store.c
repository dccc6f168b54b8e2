/* A store with an allocation wrapper, recursion, a pool, and a log that keeps growing. */
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>
#include <ustack/ustack.h>

static void *volatile seen;

static void *checked_alloc(size_t size)
{
	void *block = malloc(size); /* @checked_alloc */

	if (!block)
		abort();
	return block;
}

static void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	else
		seen = checked_alloc(7000); /* @descend */
}

static void load_index(void)
{
	for (int i = 0; i < 3; i++)
		seen = checked_alloc(1000); /* @load_index */
}

static void use_pool(void)
{
	char *arena = calloc(1, 4096);

	for (size_t i = 0; i < 4; i++)
		ustack_pool_alloc(arena, arena + 64 * i, 64); /* @pool */
	ustack_pool_free(arena, arena);
	free(arena);
}

/* Whether the longest time between two calls is a small part of the time since the first. */
static int run_is_steady(void)
{
	static double first, last, longest;
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);

	double now = (double)time.tv_sec + (double)time.tv_nsec / 1e9;

	if (!first)
		first = last = now;
	if (now - last > longest)
		longest = now - last;
	last = now;
	return now - first > 8 * longest;
}

/* A stall would look like the end of the growth, so it goes on for longer after one. */
static void serve(void)
{
	void *job = NULL;

	for (int i = 0; !run_is_steady() || i < 100; i++) {
		char *reply = calloc(1, 50000);

		if (i == 20)
			job = checked_alloc(1 << 20);
		if (i == 55)
			free(job);
		seen = checked_alloc(10); /* @log */
		usleep(3000);
		free(reply);
	}
	raise(SIGTERM);
}

int main(int argc, char **argv)
{
	(void)argv;
	prctl(PR_SET_NAME, "st\033[2J\xff\"e");
	descend(20);
	load_index();
	use_pool();
	if (argc > 1)
		serve();
	return 0;
}
