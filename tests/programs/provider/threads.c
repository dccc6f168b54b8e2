/* Threads that are many, short, small, cancelled, or last. */
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#include "scenario.h"

LEAKER(leak, 64)
LEAKER(in_exit_handler, 77)
CHURNER(churn, 40)

static void threads_run(int count, const pthread_attr_t *attributes, void *(*body)(void *))
{
	pthread_t threads[64];

	for (int i = 0; i < count; i++)
		if (pthread_create(&threads[i], attributes, body, NULL) != 0)
			abort();
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static pthread_key_t key;

FRAME static void *short_thread(void *unused)
{
	pthread_attr_t attributes;

	/* It allocates under the thread's own lock. */
	pthread_getattr_np(pthread_self(), &attributes);
	pthread_attr_destroy(&attributes);
	pthread_setspecific(key, malloc(32));
	leak();
	return unused;
}

static int many_short(void)
{
	pthread_key_create(&key, free);
	for (int i = 0; i < 100; i++) {
		threads_run(6, NULL, short_thread);
		usleep(1000);
	}
	return 0;
}

static void *busy_thread(void *unused)
{
	for (int i = 0; i < 3000; i++)
		churn();
	return unused;
}

static int small_stacks(void)
{
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
	threads_run(2, &attributes, busy_thread);
	return 0;
}

static void *slots[256];

FRAME static void *trader(void *unused)
{
	unsigned seed = (unsigned)gettid();

	for (int i = 0; i < 1500; i++) {
		void **slot = &slots[rand_r(&seed) % 256];
		void *block = realloc(malloc(24), 24 + i % 5 * 200);

		free(__atomic_exchange_n(slot, block, __ATOMIC_ACQ_REL));
	}
	return unused;
}

static int trade(void)
{
	threads_run(64, NULL, trader);
	for (int i = 0; i < 256; i++)
		free(slots[i]);
	return 0;
}

static void *churner(void *unused)
{
	for (int i = 0; i < 100000; i++)
		churn();
	return unused;
}

static int crowd(void)
{
	threads_run(4, NULL, churner);
	return 0;
}

static void *doomed(void *rounds)
{
	pthread_cancel(pthread_self());
	for (int i = 0; i < 40000; i++) {
		*(volatile int *)&errno = EXDEV;
		churn();
		*(int *)rounds += *(volatile int *)&errno == EXDEV;
	}
	pthread_testcancel();
	return NULL;
}

static int cancelled(void)
{
	pthread_t thread;
	void *result;
	int rounds = 0;

	pthread_create(&thread, NULL, doomed, &rounds);
	pthread_join(thread, &result);
	printf("%d rounds kept errno, cancelled %d\n", rounds, result == PTHREAD_CANCELED);
	return 0;
}

static void *last_thread(void *unused)
{
	usleep(100000);
	leak();
	puts("last thread done");
	return unused;
}

static void say_goodbye(void)
{
	/* More than the stack of a tracer's thread. */
	char text[1 << 19] = "exit handler ran";

	in_exit_handler();
	puts(text);
}

static int main_ends_first(void)
{
	pthread_t thread;

	atexit(say_goodbye);
	pthread_create(&thread, NULL, last_thread, NULL);
	pthread_exit(NULL);
}

static sem_t suspended;
static volatile sig_atomic_t collections;

static void on_suspend(int number)
{
	int collection = collections;

	(void)number;
	sem_post(&suspended);
	while (collections == collection)
		poll(NULL, 0, 1);
}

/* Each @path has a stack of its own. */
// NOLINTNEXTLINE(misc-no-recursion)
FRAME static void descend(unsigned path)
{
	static volatile int turn;

	if (path <= 1) {
		churn();
	} else if (path & 1) {
		descend(path / 2);
		turn = 1;
	} else {
		turn = 0;
		descend(path / 2);
	}
	(void)turn;
}

static void *mutator(void *varies)
{
	for (;;)
		descend(varies ? random() : 1);
	return NULL;
}

/* As a garbage collector does. The second thread has time to need what the first one holds. */
static int stops_the_world(void)
{
	pthread_t threads[2];

	sem_init(&suspended, 0, 0);
	signal(SIGRTMIN, on_suspend);
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, mutator, i ? NULL : threads);
	alarm(30);
	for (; collections < 15; collections++) {
		for (int i = 0; i < 2; i++) {
			usleep(2000);
			pthread_kill(threads[i], SIGRTMIN);
			sem_wait(&suspended);
		}
	}
	return 0;
}

SCENARIOS(SCENARIO(many_short), SCENARIO(stops_the_world), SCENARIO(small_stacks), SCENARIO(trade),
	  SCENARIO(crowd), SCENARIO(cancelled), SCENARIO(main_ends_first))
