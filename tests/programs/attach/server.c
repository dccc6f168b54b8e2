/*
 * A service to attach to. It reads requests such as "churn 20" from its input, and answers each
 * with a line. Its arguments are requests that it serves first, without an answer.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define FRAME __attribute__((noinline))

static void *volatile sink;
static void (*volatile release)(void *) = free;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static FRAME void churn(long count)
{
	while (count--) {
		sink = malloc(1000);
		release(sink);
	}
}

/* Until the first request for it, a lazy binding of valloc has not been made. */
static FRAME void first_call(long count)
{
	while (count--)
		sink = valloc(100);
}

static void plugin_run(const char *path)
{
	void *plugin = dlopen(path, RTLD_LAZY);

	((void (*)(void))dlsym(plugin, "plugin_work"))();
	dlclose(plugin);
}

static void *mutex_churn(void *unused)
{
	for (unsigned size = 1;; size = size * 31 % 4093) {
		pthread_mutex_lock(&mutex);

		void *volatile block = malloc(size);

		free(block);
		pthread_mutex_unlock(&mutex);
		sched_yield();
	}
	return unused;
}

static void mutex_take(void)
{
	pthread_mutex_lock(&mutex);
}

static void mutex_drop(void)
{
	pthread_mutex_unlock(&mutex);
}

/* As a library does that must not be forked in the middle of its work. */
static void guarded_thread_start(void)
{
	pthread_t thread;

	pthread_atfork(mutex_take, mutex_drop, mutex_drop);
	pthread_create(&thread, NULL, mutex_churn, NULL);
}

static void call_forbid(unsigned number)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, code});
}

static const char *file_of(void *function)
{
	Dl_info info;

	return dladdr(function, &info) ? basename(info.dli_fname) : "?";
}

/* Says so if a forked child's calls still went to the guest. */
static const char *child_run(const char *verb, char *argument)
{
	char *argv[] = {"server", argument, "exit", NULL};
	pid_t child;
	int status;

	if (!strcmp(verb, "spawn")) {
		posix_spawn(&child, "/proc/self/exe", NULL, NULL, argv, (char *[]){NULL});
	} else if (!(child = fork())) {
		if (!strcmp(verb, "forkexec"))
			execv("/proc/self/exe", argv);
		churn(atol(argument));
		_exit(!strstr(file_of(release), "libc."));
	}
	waitpid(child, &status, 0);
	return status ? "hooked" : "done";
}

/* The child works once something opens @fifo. */
static void worker_start(const char *fifo)
{
	if (fork())
		return;
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	prctl(PR_SET_PDEATHSIG, SIGKILL);

	int fd = open(fifo, O_WRONLY);

	churn(7);
	close(fd);
	_exit(0);
}

static const char *request_serve(char *argument)
{
	static char answer[256];
	const char *verb = strsep(&argument, " ");

	if (!strcmp(verb, "churn"))
		churn(atol(argument));
	else if (!strcmp(verb, "first"))
		first_call(atol(argument));
	else if (!strcmp(verb, "plugin"))
		plugin_run(argument);
	else if (!strcmp(verb, "guard"))
		guarded_thread_start();
	else if (!strcmp(verb, "forbid"))
		call_forbid(strcmp(argument, "socketpair") ? SYS_reboot : SYS_socketpair);
	else if (!strcmp(verb, "fork") || !strcmp(verb, "forkexec") || !strcmp(verb, "spawn"))
		return child_run(verb, argument);
	else if (!strcmp(verb, "worker"))
		worker_start(argument);
	else if (!strcmp(verb, "exec"))
		execl("/proc/self/exe", "server", "hello", NULL);
	else if (!strcmp(verb, "hello"))
		puts("hello");
	else if (!strcmp(verb, "exit"))
		exit(0);
	else if (!strcmp(verb, "bindings"))
		snprintf(answer, sizeof(answer), "%s %s", file_of(release),
			 file_of(dlsym(RTLD_DEFAULT, "calloc")));
	return strcmp(verb, "bindings") ? "done" : answer;
}

int main(int argc, char **argv)
{
	char line[256];

	setvbuf(stdout, NULL, _IOLBF, 0);
	/* Under Yama, ustack could not attach otherwise: it is no ancestor of this process. */
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	for (int i = 1; i < argc; i++)
		request_serve(argv[i]);
	while (fgets(line, sizeof(line), stdin)) {
		line[strcspn(line, "\n")] = '\0';
		puts(request_serve(line));
	}
	return 0;
}
