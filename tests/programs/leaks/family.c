/* A grandchild's blocks hang from blocks that it inherited, which their owners free at once. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void **first, **second;

static void grandchild_keeps(void)
{
	first[1] = malloc(301);
}

static void grandchild_loses(void)
{
	second[9] = malloc(302);
	free(second);
}

static void child_runs(void)
{
	second = calloc(32, sizeof(*second));
	if (fork() == 0) {
		grandchild_keeps();
		grandchild_loses();
		return;
	}
	free(second);
	free(first);
	wait(NULL);
}

int main(int argc, char **argv)
{
	(void)argv;
	first = calloc(8, sizeof(*first));
	if (fork() == 0) {
		child_runs();
		return 0;
	}
	free(first);
	wait(NULL);
	if (argc > 1 && fork() == 0) {
		first = malloc(303);
		abort();
	}
	wait(NULL);
	return 0;
}
