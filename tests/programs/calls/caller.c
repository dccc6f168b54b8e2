/* Calls functions in the ways that its arguments name. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../asleep.h"
#include "counted.h"

#define OPAQUE __attribute__((noipa))
#define REQUIRE(condition) ((condition) ? (void)0 : (puts("failed: " #condition), exit(1)))

static struct object object;
static jmp_buf landing;
static volatile sig_atomic_t traps;
static void *volatile block;
static volatile pid_t jammer;
static long count = 1;

static OPAQUE long mark(long a, long b, long c, long d, long e, long f)
{
	return a + b + c + d + e + f;
}

static void tick(void)
{
	mark(1, 2, 3, 4, 5, 6);
}

static inline __attribute__((always_inline)) long melted(struct object *held)
{
	return object_hold(held) * 3;
}

static OPAQUE long called_back(struct object *held)
{
	return melted(held) + 1;
}

static OPAQUE long outer(void)
{
	return object_share(&object, called_back) + 1;
}

static OPAQUE void deep(void)
{
	REQUIRE(outer());
}

static OPAQUE void ticks(void)
{
	for (long i = 0; i < count; i++) {
		errno = EDOM;
		tick();
		REQUIRE(errno == EDOM);
	}
}

static void *ticker_run(void *unused)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	ticks();
	pthread_sigmask(SIG_BLOCK, NULL, &all);
	REQUIRE(sigismember(&all, SIGTRAP));
	return unused;
}

static void threads(void)
{
	pthread_t started[4];

	for (int round = 0; round < 10; round++) {
		for (int i = 0; i < 4; i++)
			pthread_create(&started[i], NULL, ticker_run, NULL);
		for (int i = 0; i < 4; i++)
			pthread_join(started[i], NULL);
	}
}

static void child_await(void)
{
	int status;

	REQUIRE(wait(&status) > 0 && status == 0);
}

static void family(void)
{
	tick();
	if (!fork()) {
		tick();
		execl("/proc/self/exe", "caller", "ticks", NULL);
	}
	child_await();
	tick();
}

static void plugin_use(const char *path)
{
	void *plugin = dlopen(path, RTLD_NOW);

	REQUIRE(plugin);
	((long (*)(long))dlsym(plugin, "plugin_run"))(7);
	dlclose(plugin);
}

static void plugins(void)
{
	plugin_use("./libfirst.so");
	plugin_use("./libother.so");
	plugin_use("./libfirst.so");
}

static OPAQUE long factorial(long number)
{
	volatile long below = number > 1 ? factorial(number - 1) : 1;

	return number * below;
}

static void recurse(void)
{
	REQUIRE(factorial(4) == 24);
}

static OPAQUE long leap(long depth)
{
	if (!depth)
		longjmp(landing, 1);
	if (depth == 3 && setjmp(landing))
		return 0x77;

	volatile long below = leap(depth - 1);

	return below;
}

static void jump(void)
{
	REQUIRE(leap(4) == 0x77);
}

static void count_again(void)
{
	count_down(2, tick);
}

/* All the calls come from one place, with one stack pointer. */
static OPAQUE void loops(void)
{
	for (long i = 0; i < count; i++)
		count_down(5, count_again);
}

static void on_trap(int number)
{
	traps += number == SIGTRAP;
	tick();
}

static void trap(void)
{
	struct sigaction action;
	sigset_t only;

	sigaction(SIGTRAP, NULL, &action);
	REQUIRE(action.sa_handler == SIG_DFL);
	signal(SIGTRAP, on_trap);
	tick();
	raise(SIGTRAP);
	__asm__ volatile("int3");
	sigemptyset(&only);
	sigaddset(&only, SIGTRAP);
	sigprocmask(SIG_BLOCK, &only, NULL);
	raise(SIGTRAP);
	REQUIRE(traps == 2);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	REQUIRE(traps == 3 && signal(SIGTRAP, SIG_DFL) == on_trap);
}

#define INTERRUPT(number, wait) (raise(number), REQUIRE((wait) == -1 && errno == EINTR))

/* Each of six waits is ended by a handler, which runs with all else blocked. */
static void waits(void)
{
	struct sigaction action = {.sa_handler = on_trap};
	struct epoll_event event;
	int poller = epoll_create1(0);
	sigset_t mask;

	sigfillset(&mask);
	action.sa_mask = mask;
	sigaction(SIGUSR1, &action, NULL);
	sigaction(SIGTRAP, &action, NULL);
	sigprocmask(SIG_BLOCK, &mask, NULL);
	sigdelset(&mask, SIGUSR1);
	INTERRUPT(SIGUSR1, sigsuspend(&mask));
	INTERRUPT(SIGUSR1, pselect(0, NULL, NULL, NULL, NULL, &mask));
	INTERRUPT(SIGUSR1, ppoll(NULL, 0, NULL, &mask));
	INTERRUPT(SIGUSR1, epoll_pwait(poller, &event, 1, -1, &mask));
	INTERRUPT(SIGUSR1, epoll_pwait2(poller, &event, 1, NULL, &mask));
	sigdelset(&mask, SIGTRAP);
	INTERRUPT(SIGTRAP, sigsuspend(&mask));
	raise(SIGTRAP);
	REQUIRE(traps == 1);
}

static void crash(void)
{
	__asm__ volatile("int3");
}

static void hidden(void)
{
	unsigned long all = ~0UL, old;

	syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &old, sizeof(all));
	ticks();
	syscall(SYS_rt_sigprocmask, SIG_SETMASK, &old, NULL, sizeof(old));
}

static void closing(void)
{
	for (int fd = 3; fd < 1024; fd++)
		close(fd);
	REQUIRE(open("/dev/null", O_RDONLY) == 3);
}

static OPAQUE void allocate(void)
{
	for (long i = 0; i < count; i++) {
		block = malloc(100);
		free(block);
	}
}

static void on_alarm(int number)
{
	traps += write(-1, &number, 0) < 0;
	tick();
}

/* Prints how often a handler ran, which mostly interrupts the allocator's hooks. */
static void alarms(void)
{
	signal(SIGALRM, on_alarm);
	ualarm(1000, 1000);
	while (traps < 200)
		allocate();
	signal(SIGALRM, SIG_IGN);
	printf("%d\n", traps);
	fflush(stdout);
}

static void *small_run(void *unused)
{
	ticks();
	return unused;
}

static void small_stack(void)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 64 << 10);
	REQUIRE(pthread_create(&thread, &attributes, small_run, NULL) == 0);
	pthread_join(thread, NULL);
}

static OPAQUE void writes(void)
{
	int fd = open("/dev/null", O_WRONLY);

	for (long i = 0; i < count; i++)
		REQUIRE(write(fd, "", 1) == 1);
}

static void *drainer_run(void *fd)
{
	static char bytes[1 << 16];

	asleep_await(&jammer);
	usleep(400000);
	REQUIRE(read(*(int *)fd, bytes, sizeof(bytes)) > 0);
	return NULL;
}

static OPAQUE void jam(void)
{
	static const char page[4096];
	pthread_t drainer;
	int ends[2];

	REQUIRE(pipe2(ends, O_NONBLOCK) == 0);
	while (write(ends[1], page, sizeof(page)) > 0)
		continue;
	fcntl(ends[1], F_SETFL, 0);
	pthread_create(&drainer, NULL, drainer_run, ends);
	jammer = gettid();
	REQUIRE(write(ends[1], &object, sizeof(object)) > 0);
	pthread_join(drainer, NULL);
}

static void forked_jam(void)
{
	writes();
	if (!fork()) {
		jam();
		_exit(0);
	}
	child_await();
}

/* The kernel takes milliseconds to give this many small pages back. */
static OPAQUE void release(void)
{
	size_t bytes = 200 << 20;
	char *large = block = malloc(bytes);

	madvise((void *)((size_t)large & -4096UL), bytes, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < bytes; i += 4096)
		((volatile char *)large)[i] = 1;
	free(block);
	block = NULL;
}

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} steps[] = {
		{"deep", deep},       {"ticks", ticks},     {"threads", threads},
		{"family", family},   {"plugins", plugins}, {"recurse", recurse},
		{"jump", jump},       {"trap", trap},       {"crash", crash},
		{"hidden", hidden},   {"closing", closing}, {"allocate", allocate},
		{"writes", writes},   {"jam", jam},         {"forked-jam", forked_jam},
		{"release", release}, {"alarms", alarms},   {"small-stack", small_stack},
		{"loops", loops},     {"waits", waits},
	};
	double last_ns = 0;

	for (int i = 1; i < argc; i++) {
		double begin_ns = now_ns();

		if (!strcmp(argv[i], "cost"))
			printf("%.0f\n", last_ns / (double)count);
		count = strtol(argv[i], NULL, 10) ?: count;
		for (size_t j = 0; j < sizeof(steps) / sizeof(steps[0]); j++)
			if (!strcmp(argv[i], steps[j].name))
				steps[j].run();
		last_ns = now_ns() - begin_ns;
	}
	return 0;
}
