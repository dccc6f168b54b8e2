/* Each function named keep_* leaves one block behind one kind of root. Each lose_* leaks one. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "../asleep.h"

#define RESERVED_BYTES (64L << 30)

static void *global;
static _Thread_local void *per_thread;
static void **reused, **grown, **dangling;
static volatile pid_t worker_tid;
static ucontext_t caller, fiber;

static void scrub(void)
{
	char dead[8192];

	explicit_bzero(dead, sizeof(dead));
}

static void keep_in_global(void)
{
	global = malloc(101);
}

static void keep_in_static(void)
{
	static void *volatile memo;

	memo = malloc(102);
}

static void keep_in_thread_local(void)
{
	per_thread = malloc(103);
}

static void keep_in_key(void)
{
	pthread_key_t key;

	pthread_key_create(&key, NULL);
	pthread_setspecific(key, malloc(104));
}

static void keep_in_sealed_reservation(void)
{
	char *pages = mmap(NULL, RESERVED_BYTES, PROT_NONE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	void **middle = (void **)(pages + RESERVED_BYTES / 2);

	mprotect(middle, sizeof(*middle), PROT_READ | PROT_WRITE);
	*middle = malloc(105);
	mprotect(middle, sizeof(*middle), PROT_NONE);
}

static void keep_in_break(void)
{
	void **arena = sbrk(4096);

	arena[3] = malloc(106);
}

static void keep_in_epoll(void)
{
	int ends[2];

	if (!pipe(ends))
		epoll_ctl(epoll_create1(0), EPOLL_CTL_ADD, ends[0],
			  &(struct epoll_event){.data.ptr = malloc(107)});
} /* NOLINT(clang-analyzer-unix.Malloc) */

static void keep_in_plugin(void)
{
	void (*store)(void *) = dlsym(dlopen("./plugin.so", RTLD_NOW), "plugin_store");

	store(malloc(108));
}

static void *keep_in_worker(void *unused)
{
	void *volatile job = malloc(109);

	worker_tid = gettid();
	while (job)
		pause();
	return unused;
}

static void *keep_as_result(void *unused)
{
	return unused ? NULL : malloc(110);
}

static void lose_in_freed_block(void)
{
	dangling = malloc(900);
	dangling[50] = malloc(201);
	free(dangling);
}

static void lose_in_reused_block(void)
{
	void **old = malloc(500);

	old[50] = malloc(202);
	free(old);
	reused = malloc(500);
}

static void lose_in_grown_block(void)
{
	void **old = malloc(3000);

	old[300] = malloc(203);
	free(old);
	grown = realloc(malloc(16), 3000);
}

static void lose_in_dead_frame(void)
{
	void *volatile deep[8192];

	deep[0] = malloc(204);
} /* NOLINT(clang-analyzer-unix.Malloc) */

/* Its freed block lies in an arena of the thread's own. */
static void *lose_in_ended_thread(void *argument)
{
	void **volatile holder = malloc(700);

	per_thread = holder[50] = malloc(205);
	free(holder);
	return argument;
}

static void lose_as_argument(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, lose_in_ended_thread, malloc(206));
	pthread_join(thread, NULL);
}

static void quit(void)
{
	exit(0);
}

/* The fiber's stack lies in main's frame, and so above this one. */
static void keep_below_fiber(char *stack, size_t bytes)
{
	void *volatile held = malloc(111);

	getcontext(&fiber);
	fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
	makecontext(&fiber, quit, 0);
	swapcontext(&caller, &fiber);
	free(held);
}

static void keep_in_exiting_frame(void)
{
	void *volatile held = malloc(112);

	if (held)
		quit();
	free(held);
}

int main(int argc, char **argv)
{
	char stack[65536] = "";
	pthread_t worker, unjoined;

	(void)argv;
	if (argc > 1)
		keep_below_fiber(stack, sizeof(stack));
	pthread_create(&worker, NULL, keep_in_worker, NULL);
	pthread_create(&unjoined, NULL, keep_as_result, NULL);
	/* On its way there, an inner frame could have the pointer too. */
	asleep_await(&worker_tid);
	keep_in_global();
	keep_in_static();
	keep_in_thread_local();
	keep_in_key();
	keep_in_sealed_reservation();
	keep_in_break();
	keep_in_epoll();
	keep_in_plugin();
	lose_in_freed_block();
	lose_in_reused_block();
	lose_in_grown_block();
	lose_in_dead_frame();
	lose_as_argument();
	while (!pthread_getcpuclockid(unjoined, &(clockid_t){0}))
		sched_yield();
	scrub();
	keep_in_exiting_frame();
}
