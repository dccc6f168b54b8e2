/*
 * usage: busy WAY [THREADS]
 * Waits or works in that way until SIGTERM makes it exit 0, and fails if anything disturbs that.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define LONG_S 1000

static void by_nanosleep(void)
{
	nanosleep(&(struct timespec){LONG_S, 0}, NULL);
}

static void by_poll(void)
{
	poll(NULL, 0, LONG_S * 1000);
}

static void by_select(void)
{
	select(0, NULL, NULL, NULL, &(struct timeval){LONG_S, 0});
}

static void by_epoll(void)
{
	epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, LONG_S * 1000);
}

static void by_sigtimedwait(void)
{
	sigset_t none;

	sigemptyset(&none);
	sigtimedwait(&none, NULL, &(struct timespec){LONG_S, 0});
}

static void by_sigsuspend(void)
{
	sigset_t none;

	sigemptyset(&none);
	sigsuspend(&none);
}

static void by_socket(void)
{
	struct timeval timeout = {LONG_S, 0};
	int ends[2];

	socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
	setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	recv(ends[0], &timeout, 1, 0);
}

static void by_semaphore(void)
{
	sem_t semaphore;

	sem_init(&semaphore, 0, 0);
	sem_timedwait(&semaphore, &(struct timespec){time(NULL) + LONG_S, 0});
}

/* A stop would make this return what the pipe has taken so far. */
static void by_write(void)
{
	static char bytes[1 << 20];
	int ends[2];

	if (!pipe(ends) && write(ends[1], bytes, sizeof(bytes)) >= 0)
		errno = 0;
}

/* Keeps values in errno, in the red zone, and in general and vector registers. */
static void by_registers(void)
{
	volatile long kept = 0;
	double sum = 0;

	errno = EDOM;
	for (long count = 0; *(volatile int *)&errno == EDOM && kept == count && sum == count;) {
		__asm__ volatile("" : "+r"(count));
		kept = ++count;
		sum++;
	}
}

static void by_malloc(void)
{
	unsigned char *blocks[16] = {0};

	for (unsigned size = 1, i = 0;; size = size * 31 % 4093, i = (i + 1) % 16) {
		if (blocks[i] && *blocks[i] != i)
			return;
		free(blocks[i]);
		blocks[i] = malloc(size);
		*blocks[i] = i;
	}
}

static void by_dlopen(void)
{
	for (void *library; (library = dlopen("libm.so.6", RTLD_NOW)); usleep(300))
		dlclose(library);
}

static void *block_make(void *unused)
{
	(void)unused;
	return malloc(100);
}

static void by_threads(void)
{
	pthread_t thread;

	for (void *block; !pthread_create(&thread, NULL, block_make, NULL); free(block))
		if (pthread_join(thread, &block) || usleep(300))
			return;
}

static void *leader_outlive(void *unused)
{
	by_poll();
	_exit(1);
	return unused;
}

static void by_leaving(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, leader_outlive, NULL);
	pthread_exit(NULL);
}

static void on_signal(int number)
{
	(void)number;
	pause();
}

static void by_handler(void)
{
	signal(SIGUSR1, on_signal);
	raise(SIGUSR1);
}

static const struct {
	const char *name;
	void (*run)(void);
} ways[] = {
#define WAY(name)                \
	{                        \
#name, by_##name \
	}
	WAY(nanosleep),  WAY(poll),    WAY(select),    WAY(epoll),   WAY(sigtimedwait),
	WAY(sigsuspend), WAY(socket),  WAY(semaphore), WAY(write),   WAY(registers),
	WAY(malloc),     WAY(handler), WAY(dlopen),    WAY(threads), WAY(leaving),
};

static void *way_run(void *name)
{
	for (size_t i = 0; i < sizeof(ways) / sizeof(*ways); i++)
		if (!strcmp(name, ways[i].name))
			ways[i].run();
	fprintf(stderr, "%s was disturbed: %m\n", (char *)name);
	_exit(1);
}

static void on_end(int number)
{
	(void)number;
	_exit(0);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	signal(SIGTERM, on_end);
	for (int count = argc > 2 ? atoi(argv[2]) : 1; count > 1; count--)
		pthread_create(&thread, NULL, way_run, argv[1]);
	if (write(STDOUT_FILENO, "ready\n", 6) == 6)
		way_run(argv[1]);
	return 2;
}
