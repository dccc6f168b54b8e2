/* Programs that would notice a tracer, or that a tracer could lose sight of. */
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../provider/scenario.h"

#define MORE_THAN_A_RING 30000

LEAKER(keep, 100)
LEAKER(keep_much, 1 << 20)
CHURNER(churn, 48)

static void churn_many(void)
{
	for (int i = 0; i < MORE_THAN_A_RING; i++)
		churn();
}

static int child_await(void)
{
	int status = 0;

	wait(&status);
	printf("status %#x\n", status);
	return 0;
}

static int entries_count(const char *path)
{
	DIR *folder = opendir(path);
	int count = 0;

	while (folder && readdir(folder))
		count++;
	if (folder)
		closedir(folder);
	return count;
}

static long status_field(const char *name, int base)
{
	FILE *file = fopen("/proc/self/status", "r");
	char line[256];
	long value = -1;

	while (fgets(line, sizeof(line), file))
		if (!strncmp(line, name, strlen(name)))
			value = strtol(line + strlen(name), NULL, base);
	fclose(file);
	return value;
}

static int looks_at_itself(void)
{
	churn_many();
	printf("%d tasks, %d files, caught %lx, blocked %lx, LTTng %d\n",
	       entries_count("/proc/self/task"), entries_count("/proc/self/fd"),
	       status_field("SigCgt:", 16), status_field("SigBlk:", 16),
	       dlsym(RTLD_DEFAULT, "lttng_ust_before_fork") != NULL);
	return 0;
}

static int prints_its_size(void)
{
	churn_many();
	printf("%ld\n", status_field("VmSize:", 10));
	return 0;
}

static void *thread_churn(void *unused)
{
	churn_many();
	return unused;
}

static void *thread_keep(void *unused)
{
	keep();
	return unused;
}

static int crowd(void)
{
	pthread_t threads[40];

	for (int i = 0; i < 40; i++)
		pthread_create(&threads[i], NULL, thread_churn, NULL);
	for (int i = 0; i < 40; i++)
		pthread_join(threads[i], NULL);
	return 0;
}

#define PERMIT(name)                                           \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), \
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

/* Leaves no file that could be opened. Returns 0 on success. */
static int sandbox_enter(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		PERMIT(clone),
		PERMIT(set_robust_list),
		PERMIT(wait4),
		PERMIT(write),
		PERMIT(brk),
		PERMIT(mmap),
		PERMIT(munmap),
		PERMIT(mremap),
		PERMIT(madvise),
		PERMIT(futex),
		PERMIT(getrandom),
		PERMIT(clock_gettime),
		PERMIT(rt_sigprocmask),
		PERMIT(exit_group),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
	};

	setrlimit(RLIMIT_AS, &(struct rlimit){16 << 20, 16 << 20});
	return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	       prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		     &(struct sock_fprog){sizeof(rules) / sizeof(*rules), rules});
}

static int forks_in_sandbox(void)
{
	if (sandbox_enter())
		return 1;
	if (fork() == 0) {
		churn_many();
		_exit(0);
	}
	return child_await();
}

/* The library is in no stack until its file is out of reach. */
static int calls_library_in_sandbox(void)
{
	void *library = dlopen("./plugin.so", RTLD_NOW);
	int (*plugin_run)(void) = library ? dlsym(library, "plugin_run") : NULL;

	return !plugin_run || sandbox_enter() ? 1 : plugin_run();
}

/* Each worker in turn holds a mebibyte, until the signal of its round ends it. */
static int kills_workers(void)
{
	static const int signals[] = {SIGTERM, SIGKILL, SIGHUP, SIGKILL};

	for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++) {
		if (fork() == 0) {
			churn_many();
			keep_much();
			raise(signals[i]);
		}
		child_await();
	}
	return 0;
}

static int execs_without_libc(void)
{
	keep();
	return (int)syscall(SYS_execve, "/proc/self/exe", (char *[]){"lodger", "churns", NULL},
			    environ);
}

/*
 * The shell gets no environment, and so is not traced. Its child is, and cannot end before the
 * collector has made several rounds, in which it finds the shell.
 */
static int execs_untraced_without_libc(void)
{
	static char *arguments[4096] = {"sh", "-c", "env \"$@\" ./lodger churns; exit", "sh"};

	for (size_t i = 0; environ[i] && i < 4000; i++)
		arguments[4 + i] = environ[i];
	keep();
	return (int)syscall(SYS_execve, "/bin/sh", arguments, NULL);
}

static int churns(void)
{
	churn_many();
	return 0;
}

static void *thread_outlive(void *main_thread)
{
	pthread_join((pthread_t)main_thread, NULL);
	/* Long enough for the collector to find the process with no ring. */
	usleep(100000);
	return thread_keep(NULL);
}

static int main_ends_before_any_other_allocates(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, thread_outlive, (void *)pthread_self());
	pthread_exit(NULL);
}

static sigjmp_buf escape;

static void on_fault_allocate(int number)
{
	(void)number;
	kept = memalign(64, 10); // NOLINT
	_exit(0);
}

static void on_fault_map(int number)
{
	(void)number;
	kept = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); // NOLINT
	_exit(0);
}

static void on_fault_jump(int number)
{
	(void)number;
	siglongjmp(escape, 1); // NOLINT
}

/* The allocator faults where it writes its result, so the handler runs inside the hook. */
static int allocator_interrupt(void (*handler)(int))
{
	static void **volatile nowhere = (void **)8;

	signal(SIGSEGV, handler);
	if (!sigsetjmp(escape, 1))
		return posix_memalign(nowhere, 64, 10);
	keep();
	return 0;
}

static int handler_allocates(void)
{
	return allocator_interrupt(on_fault_allocate);
}

static int handler_maps(void)
{
	return allocator_interrupt(on_fault_map);
}

static int handler_jumps_out(void)
{
	return allocator_interrupt(on_fault_jump);
}

static void file_await(const char *name)
{
	while (access(name, F_OK))
		usleep(1000);
}

static int churns_when_told(void)
{
	keep();
	close(creat("ready", 0600));
	file_await("go");
	churn_many();
	churn_many();
	close(creat("done", 0600));
	file_await("end");
	return 0;
}

static pthread_barrier_t all_churned;

static void *churn_and_stay(void *count)
{
	for (int i = 0; i < *(int *)count; i++)
		churn();
	pthread_barrier_wait(&all_churned);
	pause();
	return NULL;
}

/* Returns when each of the @threads has churned @count times. They live on. */
static void churners_start(int threads, int count)
{
	pthread_t thread;

	pthread_barrier_init(&all_churned, NULL, threads + 1);
	for (int i = 0; i < threads; i++)
		if (pthread_create(&thread, NULL, churn_and_stay, &count))
			abort();
	pthread_barrier_wait(&all_churned);
}

static int prints_resident_without_rings(void)
{
	/* Too little to wake the collector, which so leaves it in the rings. */
	churners_start(7, 4000);
	printf("%ld\n", (status_field("VmRSS:", 10) - status_field("RssShmem:", 10)) << 10);
	return 0;
}

static int has_600_threads(void)
{
	churners_start(600, 1);
	return 0;
}

static int scribbles(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[512];

	churn_many();
	while (fgets(line, sizeof(line), maps)) {
		char *rest;
		unsigned long start = strtoul(line, &rest, 16), end = strtoul(rest + 1, NULL, 16);

		if (strstr(line, "ustack-rings") && end - start > 100000)
			memset((void *)start, 0x5a, end - start);
	}
	churn_many();
	return 0;
}

static int runs_shells(void)
{
	FILE *pipe = popen("true", "r"); // NOLINT

	pclose(pipe);
	if (getenv("CLEARS"))
		clearenv();
	return system("true"); // NOLINT
}

SCENARIOS(SCENARIO(looks_at_itself), SCENARIO(prints_its_size), SCENARIO(crowd),
	  SCENARIO(forks_in_sandbox), SCENARIO(kills_workers), SCENARIO(execs_without_libc),
	  SCENARIO(execs_untraced_without_libc), SCENARIO(churns),
	  SCENARIO(main_ends_before_any_other_allocates), SCENARIO(handler_allocates),
	  SCENARIO(handler_maps), SCENARIO(handler_jumps_out), SCENARIO(churns_when_told),
	  SCENARIO(prints_resident_without_rings), SCENARIO(has_600_threads), SCENARIO(scribbles),
	  SCENARIO(runs_shells), SCENARIO(calls_library_in_sandbox))
