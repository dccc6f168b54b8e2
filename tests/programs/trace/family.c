/*
 * A little of everything that a trace orders: windows, two threads, a fork, a spawn and an exec.
 * The traces in tests/trace/release-1/ are of this program.
 */
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ustack/ustack.h>

static void *volatile kept;

static void blocks_make(int count, size_t size)
{
	for (int i = 0; i < count; i++) {
		kept = malloc(size);
		if (i)
			free(kept);
	}
}

static void *helper_run(void *block)
{
	pthread_setname_np(pthread_self(), "helper");
	kept = realloc(block, 900);
	blocks_make(4, 200);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t helper;
	pid_t child;

	if (argc > 1) {
		blocks_make(2, strcmp(argv[1], "spawned") != 0 ? 5000 : 4000);
		return 0;
	}
	for (int frame = 1; frame <= 3; frame++) {
		blocks_make(1, 10);
		ustack_window_begin("frame");
		blocks_make(frame, 100);
		ustack_window_end("frame");
	}
	pthread_create(&helper, NULL, helper_run, calloc(3, 100));
	pthread_join(helper, NULL);
	child = fork();
	if (!child) {
		blocks_make(3, 3000);
		_exit(0);
	}
	waitpid(child, NULL, 0);
	if (!posix_spawn(&child, argv[0], NULL, NULL, (char *[]){argv[0], "spawned", NULL},
			 environ))
		waitpid(child, NULL, 0);
	execl(argv[0], argv[0], "replaced", NULL);
	return 1;
}
