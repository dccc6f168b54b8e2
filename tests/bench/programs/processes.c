/* usage: processes forks|size|crowd COUNT. What tracing costs a process, apart from its calls. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALLS_A_THREAD 100000

static void *churn(void *unused)
{
	for (int i = 0; i < CALLS_A_THREAD; i++) {
		void *volatile block = malloc(16 + i % 500);

		free(block);
	}
	return unused;
}

static void forks_run(long count)
{
	for (long i = 0; i < count; i++) {
		if (fork() == 0)
			_exit(0);
		wait(NULL);
	}
}

static void size_print(void)
{
	FILE *file = fopen("/proc/self/status", "r");
	char line[256];

	churn(NULL);
	while (fgets(line, sizeof(line), file))
		if (!strncmp(line, "VmSize:", strlen("VmSize:")))
			printf("%ld\n", strtol(line + strlen("VmSize:"), NULL, 10));
	fclose(file);
}

static void crowd_run(long count)
{
	pthread_t threads[count];

	for (long i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, churn, NULL);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
	long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;

	if (count <= 0)
		return 2;
	if (!strcmp(argv[1], "forks"))
		forks_run(count);
	else if (!strcmp(argv[1], "size"))
		size_print();
	else
		crowd_run(count);
	return 0;
}
