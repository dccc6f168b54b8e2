/* Ways to start, replace and end a process. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../quiet.h"
#include "scenario.h"

LEAKER(in_parent, 100)
LEAKER(in_child, 200)
LEAKER(in_successor, 300)
LEAKER(in_sleeper, 400)
CHURNER(churn, 48)

static char *successor_argv[] = {"/proc/self/exe", "successor", NULL};

static int children_await(void)
{
	int count = 0, statuses = 0;

	for (int status; wait(&status) > 0; count++)
		statuses += status;
	printf("%d children, statuses %#x\n", count, statuses);
	return 0;
}

static int successor(void)
{
	in_successor();
	return 3;
}

/* Exits 77 where the C library lacks the call. */
static int spawn_by_pidfd(char **environment)
{
#if __GLIBC_PREREQ(2, 39)
	int pidfd;

	if (pidfd_spawn(&pidfd, successor_argv[0], NULL, NULL, successor_argv, environment))
		return 1;
	return children_await();
#else
	(void)environment;
	return 77;
#endif
}

static int spawns_by_pidfd(void)
{
	return spawn_by_pidfd(environ);
}

static int spawns_untraced_by_pidfd(void)
{
	return spawn_by_pidfd((char *[]){NULL});
}

static int forks(void)
{
	in_parent();
	if (fork() == 0) {
		free(kept);
		in_child();
		_exit(1);
	}
	return children_await();
}

static int spawns(void)
{
	pid_t child;

	in_parent();
	// NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork)
	if (vfork() == 0) {
		execv(successor_argv[0], successor_argv);
		_exit(1);
	}
	children_await();
	posix_spawn(&child, successor_argv[0], NULL, NULL, successor_argv, environ);
	return children_await();
}

static int execs(void)
{
	in_parent();
	execlp("no-such-program", "no-such-program", (char *)NULL);
	printf("%s\n", strerror(errno));
	in_parent();
	return execle(successor_argv[0], "x", "successor", (char *)NULL, environ);
}

static void *successor_exec(void *path)
{
	in_child();
	execve(path, successor_argv, environ);
	return NULL;
}

static int thread_execs(void)
{
	pthread_t thread;

	in_parent();
	pthread_create(&thread, NULL, successor_exec, successor_argv[0]);
	return pthread_join(thread, NULL);
}

static void *stream_hold(void *stream)
{
	flockfile(stream);
	usleep(600000);
	in_sleeper();
	funlockfile(stream);
	return NULL;
}

static void *streams_flush(void *unused)
{
	fflush(NULL);
	return unused;
}

/* fork() waits for fflush(), which waits for a thread that has yet to allocate. */
static int forks_behind_streams(void)
{
	pthread_t holder, flusher;

	alarm(30);
	pthread_create(&holder, NULL, stream_hold, tmpfile());
	usleep(200000);
	pthread_create(&flusher, NULL, streams_flush, NULL);
	usleep(200000);
	if (fork() == 0)
		_exit(successor());
	pthread_join(holder, NULL);
	return children_await();
}

static int execs_untraced(void)
{
	char *none[] = {NULL};
	pid_t child;

	in_parent();
	posix_spawn(&child, successor_argv[0], NULL, NULL, successor_argv, none);
	return children_await();
}

static int clones(void)
{
	in_parent();
	if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) {
		in_child();
		_exit(0);
	}
	return children_await();
}

static int daemonizes(void)
{
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (fork() != 0)
		return children_await();
	in_parent();
	if (daemon(1, 1) != 0)
		return 1;
	printf("first free descriptor %d\n", dup(0));
	for (int fd = 3; fd < 1024; fd++)
		if (close(fd) == 0)
			printf("closed %d\n", fd);
	close_range(3, ~0U, 0);
	closefrom(3);
	for (int i = 0; i < 20000; i++)
		churn();
	in_child();
	return 0;
}

static pthread_barrier_t started;
static pthread_mutex_t held_at_fork = PTHREAD_MUTEX_INITIALIZER;

static void *churn_for_ever(void *unused)
{
	churn();
	pthread_barrier_wait(&started);
	for (;;) {
		pthread_mutex_lock(&held_at_fork);
		churn();
		pthread_mutex_unlock(&held_at_fork);
		usleep(20);
	}
	return unused;
}

static void *sleep_for_ever(void *unused)
{
	in_sleeper();
	pthread_barrier_wait(&started);
	for (;;)
		pause();
	return unused;
}

static void threads_start(void)
{
	pthread_t thread;

	pthread_barrier_init(&started, NULL, 3);
	pthread_create(&thread, NULL, churn_for_ever, NULL);
	pthread_create(&thread, NULL, sleep_for_ever, NULL);
	pthread_barrier_wait(&started);
	in_parent();
}

FRAME static void fork_prepare(void)
{
	pthread_mutex_lock(&held_at_fork);
	churn();
}

FRAME static void fork_finish(void)
{
	churn();
	pthread_mutex_unlock(&held_at_fork);
}

static int forks_among_threads(void)
{
	pthread_atfork(fork_prepare, fork_finish, fork_finish);
	threads_start();
	for (int i = 0; i < 10; i++) {
		if (fork() == 0) {
			in_child();
			exit(0);
		}
	}
	return children_await();
}

#define ENDING(name, how)        \
	static int name(void)    \
	{                        \
		threads_start(); \
		how;             \
		return 0;        \
	}

static void on_signal_say(int number)
{
	if (write(STDOUT_FILENO, "handled\n", 8) != 8)
		_exit(number);
}

static void on_signal_raise(int number)
{
	raise(number);
}

static void on_signal_measure(int number)
{
	(void)number;
	kept = __builtin_frame_address(0);
}

static void on_signal_end(int number)
{
	if (number == SIGUSR1)
		abort();
	_exit(7);
}

/* Its handler gets a stack with little more room than the kernel needs. */
static void raise_on_small_stack(int number)
{
	char *pages =
		mmap(NULL, 2 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	stack_t stack = {.ss_sp = pages + (1 << 16), .ss_size = 1 << 16};
	struct sigaction action = {.sa_handler = on_signal_measure, .sa_flags = SA_ONSTACK};

	mprotect(pages, 1 << 16, PROT_NONE);
	sigaltstack(&stack, NULL);
	sigaction(number, &action, NULL);
	raise(number);
	stack.ss_size -= (char *)kept - (char *)stack.ss_sp - 1536;
	sigaltstack(&stack, NULL);
	action.sa_handler = on_signal_end;
	sigaction(number, &action, NULL);
	raise(number);
}

static void on_signal_dawdle(int number)
{
	(void)number;
	usleep(200000);
}

static void on_signal_pass_on(int number)
{
	(void)number;
	raise(SIGUSR1);
}

/* Time passes after the handler has returned and before abort() goes on, as on a busy machine. */
static void abort_slowly(void)
{
	struct sigaction action = {.sa_handler = on_signal_pass_on};

	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal_dawdle}, NULL);
	sigaddset(&action.sa_mask, SIGUSR1);
	sigaction(SIGABRT, &action, NULL);
	abort();
}

static void kill_when_seen(void)
{
	alarm(60);
	while (access("seen", F_OK) != 0)
		usleep(10000);
	quiet_await();
	raise(SIGKILL);
}

ENDING(aborts_on_small_stack, raise_on_small_stack(SIGUSR1))
ENDING(exits_on_small_stack, raise_on_small_stack(SIGUSR2))
ENDING(ends_by_exit, exit(4))
ENDING(ends_by_underscore_exit, _exit(5))
ENDING(ends_by_quick_exit, quick_exit(6))
ENDING(ends_by_system_call, syscall(SYS_exit_group, 8))
ENDING(ends_by_real_time_signal, raise(SIGRTMAX))
ENDING(ends_by_abort, abort())
ENDING(ends_by_handled_abort, (signal(SIGABRT, on_signal_say), abort()))
ENDING(ends_by_slow_abort, abort_slowly())
ENDING(ends_by_fault, (kept = NULL, *(volatile int *)kept = 1)) // NOLINT(*NullDereference)
ENDING(ends_by_term, (kill(getpid(), SIGTERM), sleep(20)))
ENDING(ends_by_reset_handler, (sysv_signal(SIGUSR1, on_signal_raise), raise(SIGUSR1)))
ENDING(ends_by_exec, execv(successor_argv[0], successor_argv))
ENDING(ends_by_kill, kill_when_seen())

static int kills_itself(void)
{
	quiet_await();
	return raise(SIGKILL);
}

static sigjmp_buf escape;

static void on_signal_escape(int number)
{
	siglongjmp(escape, number);
}

/* Neither SIGABRT ends it. An end would silence the threads that it then starts. */
static int survives_abort(void)
{
	signal(SIGABRT, on_signal_escape);
	if (!sigsetjmp(escape, 1))
		abort();
	signal(SIGABRT, on_signal_say);
	raise(SIGABRT);
	threads_start();
	return 0;
}

static void say_exit(void)
{
	puts("exit handler ran");
}

static int only_thread_ends(void)
{
	atexit(say_exit);
	in_parent();
	return syscall(SYS_exit, 9);
}

static void *outlive(void *thread)
{
	pthread_join((pthread_t)thread, NULL);
	in_sleeper();
	return NULL;
}

static int main_thread_ends(void)
{
	pthread_t thread;

	atexit(say_exit);
	pthread_create(&thread, NULL, outlive, (void *)pthread_self());
	return syscall(SYS_exit, 0);
}

static int sees_its_own_actions(void)
{
	struct sigaction action;

	in_parent();
	for (int number = 1; number < NSIG; number++)
		if (sigaction(number, NULL, &action) == 0)
			printf("%d: %p %#x\n", number, (void *)action.sa_handler, action.sa_flags);
	printf("%d\n", signal(SIGABRT, on_signal_say) == SIG_DFL);
	raise(SIGABRT);
	printf("%d\n", signal(SIGABRT, SIG_DFL) == on_signal_say);
	printf("%d\n", signal(SIGABRT, SIG_IGN) == SIG_DFL);
	usleep(100000);
	in_parent();
	return 0;
}

static int forks_with_title(void)
{
	const char *home = getenv("LTTNG_HOME");

	for (char **variable = environ; *variable; variable++)
		memset(*variable, 'x', strlen(*variable));
	if (fork() == 0) {
		in_child();
		_exit(home && *home == 'x');
	}
	return children_await();
}

static int forks_confined(void)
{
	in_parent();
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
	if (fork() == 0) {
		in_child();
		_exit(0);
	}
	return children_await();
}

static int forks_without_threads(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone3, 3, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
		BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, CLONE_THREAD, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EAGAIN),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
	      &(struct sock_fprog){sizeof code / sizeof *code, code});
	if (fork() == 0)
		_exit(successor());
	return children_await();
}

static int forks_when_cancelled(void)
{
	pthread_cancel(pthread_self());
	if (fork() == 0)
		_exit(7);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
	return children_await();
}

static volatile sig_atomic_t has_slept;
static timer_t timer;

/* One shot at a time: on a slow machine, a period could pass within the handler, again and again.
 */
static void timer_arm(void)
{
	timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 200000}, NULL);
}

static bool has_interrupted_lttng(void)
{
	void *frames[32];
	int depth = backtrace(frames, 32);
	Dl_info module;

	for (int i = 0; i < depth; i++)
		if (dladdr(frames[i], &module) && strstr(module.dli_fname, "liblttng-ust.so"))
			return true;
	return false;
}

static void on_signal_sleep(int number)
{
	(void)number;
	if (!has_interrupted_lttng()) {
		timer_arm();
		return;
	}
	if (fork() == 0)
		_exit(0);
	wait(NULL);
	usleep(1250000);
	has_slept = 1;
}

static int exits_in_handlers(void)
{
	for (int i = 0; i < 10; i++) {
		if (fork() == 0) {
			in_child();
			(i % 2 ? signal : sysv_signal)(SIGALRM, on_signal_end);
			ualarm(500, 0);
			for (;;)
				churn();
		}
	}
	return children_await();
}

static int is_suspended(void)
{
	struct sigaction action = {.sa_handler = on_signal_sleep};
	void *frame;

	/* Its first call loads a library. */
	backtrace(&frame, 1);
	/* Unlike the standard signals, this one is never made to wait. */
	sigaction(SIGRTMIN, &action, NULL);
	timer_create(CLOCK_MONOTONIC,
		     &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN},
		     &timer);
	timer_arm();
	for (int i = 0; i < 100000 && !has_slept; i++)
		churn();
	churn();
	return !has_slept;
}

static int steps(void)
{
	for (char order; read(0, &order, 1) == 1 && order == '\n';) {
		in_parent();
		printf("done\n");
	}
	return 0;
}

SCENARIOS(SCENARIO(successor), SCENARIO(exits_in_handlers), SCENARIO(aborts_on_small_stack),
	  SCENARIO(exits_on_small_stack), SCENARIO(steps), SCENARIO(is_suspended),
	  SCENARIO(forks_when_cancelled), SCENARIO(forks_confined), SCENARIO(forks_with_title),
	  SCENARIO(forks), SCENARIO(spawns), SCENARIO(spawns_by_pidfd),
	  SCENARIO(spawns_untraced_by_pidfd), SCENARIO(execs), SCENARIO(execs_untraced),
	  SCENARIO(clones), SCENARIO(daemonizes), SCENARIO(forks_among_threads),
	  SCENARIO(ends_by_exit), SCENARIO(ends_by_underscore_exit), SCENARIO(ends_by_quick_exit),
	  SCENARIO(ends_by_abort), SCENARIO(ends_by_handled_abort), SCENARIO(ends_by_fault),
	  SCENARIO(ends_by_term), SCENARIO(ends_by_reset_handler), SCENARIO(ends_by_exec),
	  SCENARIO(ends_by_kill), SCENARIO(sees_its_own_actions), SCENARIO(forks_without_threads),
	  SCENARIO(ends_by_system_call), SCENARIO(ends_by_real_time_signal), SCENARIO(thread_execs),
	  SCENARIO(forks_behind_streams), SCENARIO(only_thread_ends), SCENARIO(main_thread_ends),
	  SCENARIO(ends_by_slow_abort), SCENARIO(survives_abort), SCENARIO(kills_itself))
