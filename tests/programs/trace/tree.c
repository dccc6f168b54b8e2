/*
 * usage: tree LEDGER SEED ROUGH
 * Grows a random tree of processes, which run one at a time and end in many ways. They keep their
 * own account of blocks_make() in the file LEDGER, and the first prints it as a report should give
 * it, with what happened that may hide some of it. With ROUGH 0, nothing does.
 */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../quiet.h"

#define MAX_DEPTH 3

static struct ledger {
	long allocations, allocated, live, peak, unfreed;
	/* Programs that ran without the environment, and processes that ended without warning. */
	int untraced, abrupt;
} * ledger;

static char **arguments;
static unsigned seed;
static int is_rough;
static long held;
static void *volatile kept;

static int chance(int count)
{
	return rand_r(&seed) % count;
}

__attribute__((noinline)) static void blocks_make(void)
{
	for (int count = chance(4) ? chance(20) + 1 : 3000; count > 0; count--) {
		long size = chance(5000) + 1;

		kept = malloc(size);
		ledger->allocations++;
		ledger->allocated += size;
		if (ledger->live + size > ledger->peak)
			ledger->peak = ledger->live + size;
		if (chance(3)) {
			free(kept);
		} else {
			ledger->live += size;
			held += size;
		}
	}
}

/* Returns the arguments and the environment of one more image. */
static char **image_prepare(int depth, char ***environment)
{
	static char *nothing[] = {NULL};
	static char texts[2][16];
	static char *list[6];

	snprintf(texts[0], sizeof(texts[0]), "%d", rand_r(&seed));
	snprintf(texts[1], sizeof(texts[1]), "%d", depth);
	list[0] = arguments[0];
	list[1] = arguments[1];
	list[2] = texts[0];
	list[3] = arguments[3];
	list[4] = texts[1];
	*environment = is_rough && !chance(12) ? nothing : environ;
	ledger->untraced += *environment == nothing;
	return list;
}

static void life_end(int depth)
{
	int fate = chance(is_rough ? 7 : 5);
	char **environment;

	ledger->live -= held;
	if (fate == 0) {
		char **list = image_prepare(depth + 1, &environment);

		execve(list[0], list, environment);
	}
	ledger->unfreed += held;
	ledger->abrupt += fate >= 5;
	if (fate == 1)
		_exit(0);
	if (fate == 2)
		raise(SIGTERM);
	if (fate == 5) {
		quiet_await();
		raise(SIGKILL);
	}
	if (fate == 6)
		syscall(SYS_exit_group, 0);
	exit(0);
}

/* Returns 0 in a forked child, and otherwise once the child has ended. */
static pid_t child_run(int depth)
{
	pid_t child;

	if (chance(2)) {
		unsigned own_seed = rand_r(&seed);

		child = fork();
		if (!child) {
			seed = own_seed;
			held = 0;
		}
	} else {
		char **environment;
		char **list = image_prepare(depth, &environment);

		if (posix_spawn(&child, list[0], NULL, NULL, list, environment))
			abort();
	}
	if (child)
		waitpid(child, NULL, 0);
	return child;
}

static void life_run(int depth)
{
	blocks_make();
	for (int children = depth ? chance(3) : 3; children > 0 && depth < MAX_DEPTH; children--) {
		if (!child_run(depth + 1))
			life_run(depth + 1);
		blocks_make();
	}
	if (depth)
		life_end(depth);
}

int main(int argc, char **argv)
{
	int fd = argc < 4 ? -1
			  : open(argv[1], O_RDWR | O_CREAT | O_CLOEXEC | (argc > 4 ? 0 : O_TRUNC),
				 0600);

	if (fd < 0 || ftruncate(fd, sizeof(*ledger)))
		return 99;
	ledger = mmap(NULL, sizeof(*ledger), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	arguments = argv;
	seed = strtoul(argv[2], NULL, 10);
	is_rough = argv[3][0] == '1';
	life_run(argc > 4 ? (int)strtol(argv[4], NULL, 10) : 0);
	printf("[%ld,%ld,%ld,%ld] %d %d\n", ledger->allocations, ledger->allocated, ledger->peak,
	       ledger->unfreed + held, ledger->untraced, ledger->abrupt);
	return 0;
}
