/*
 * Threads keep moving the only pointers to their blocks with realloc. Nothing leaks but one block.
 * With an argument it is a daemon, whose parent exits once it waits in epoll_wait() for standard
 * input to end. It then says whether that wait was interrupted.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "../asleep.h"

#define THREADS 3
#define ITEMS 16

static pthread_barrier_t ready;

static void *shuffle(void *unused)
{
	void **items = malloc(ITEMS * sizeof(*items));

	for (int i = 0; i < ITEMS; i++)
		items[i] = malloc(40);
	pthread_barrier_wait(&ready);
	/* Copying so much keeps the thread inside realloc, and the trace small. */
	for (size_t round = 0;; round++) {
		items = realloc(items, (size_t)(1 + round % 2 * 15) << 20);
		free(malloc(1));
	}
	return unused;
}

static void lose_one(void)
{
	void *volatile deep[4096];

	deep[0] = malloc(77);
} /* NOLINT(clang-analyzer-unix.Malloc) */

/* Returns only in the child, which is to close the result just before it waits. */
static int daemon_start(void)
{
	int ends[2];
	pid_t child = pipe(ends) ? -1 : fork();

	if (!child)
		return ends[1];
	if (child < 0 || close(ends[1]) || read(ends[0], ends, 1))
		abort();
	asleep_await(&child);
	exit(0);
}

int main(int argc, char **argv)
{
	struct epoll_event event = {.events = EPOLLIN};
	int started = argc > 1 ? daemon_start() : -1;
	int set = epoll_create1(0);
	char dead[8192];
	pthread_t thread;

	(void)argv;
	pthread_barrier_init(&ready, NULL, THREADS + 1);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&thread, NULL, shuffle, NULL);
	lose_one();
	explicit_bzero(dead, sizeof(dead));
	pthread_barrier_wait(&ready);
	if (argc == 1)
		return 0;
	epoll_ctl(set, EPOLL_CTL_ADD, STDIN_FILENO, &event);
	close(started);
	puts(epoll_wait(set, &event, 1, -1) == 1 ? "undisturbed" : "interrupted");
	return 0;
}
