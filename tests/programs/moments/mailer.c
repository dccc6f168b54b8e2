/*
 * A service with a line that holds, one that gains and one that churns. The last runs on a new
 * thread each time. It serves for as many rounds as its argument says, or until SIGTERM. A second
 * argument names a file, for which it waits after the first round.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define CHURNS 200

static void *volatile sink;

static void load_templates(void)
{
	sink = calloc(64, 1 << 20);
}

static void queue_mail(void)
{
	sink = malloc(1000);
}

static void *render_mail(void *unused)
{
	for (int i = 0; i < CHURNS; i++) {
		void *volatile line = malloc(80);

		free(line);
	}
	return unused;
}

static void serve(void)
{
	pthread_t worker;

	queue_mail();
	if (!pthread_create(&worker, NULL, render_mail, NULL))
		pthread_join(worker, NULL);
}

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : -1;

	load_templates();
	fputs("serving \033[31mnow\n", stderr);
	for (long round = 0; round != rounds; round++) {
		serve();
		do
			nanosleep(&(struct timespec){0, 10000000}, NULL);
		while (argc > 2 && access(argv[2], F_OK));
	}
	return 0;
}
