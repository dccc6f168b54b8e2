/*
 * Allocates on command, so that a test can act on its session in between. Each argument, or each
 * line of standard input if there are none, is one command; a line is answered with "done".
 */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../quiet.h"

extern char **environ;

static void *volatile kept;
static void *library;

__attribute__((noinline)) static void keep_block(size_t size)
{
	kept = malloc(size); /* keep_block's line */
}

__attribute__((noinline)) static void churn(long count)
{
	for (long i = 0; i < count; i++) {
		void *volatile block = malloc(777);

		free(block);
	}
}

__attribute__((noinline)) static void descend(long depth)
{
	if (depth)
		descend(depth - 1);
	else
		keep_block(999);
	__asm__ volatile("");
}

/* Two threads take turns: each frees the other's block and allocates one that is a byte larger. */
static void *relay(void *turns)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static void *baton;
	static size_t size = 100000;

	for (long i = 0; i < (long)turns; i++) {
		pthread_mutex_lock(&lock);
		free(baton);
		baton = malloc(size++);
		pthread_mutex_unlock(&lock);
		sched_yield();
	}
	return NULL;
}

static void relay_run(long turns)
{
	pthread_t other;

	pthread_create(&other, NULL, relay, (void *)turns);
	relay((void *)turns);
	pthread_join(other, NULL);
}

/* Returns NULL if it has another id. */
static void *namesake_run(void *count)
{
	char name[16];

	if (syscall(SYS_gettid) != 5000)
		return NULL;
	snprintf(name, sizeof(name), "churns-%ld", (long)count);
	prctl(PR_SET_NAME, name);
	churn((long)count);
	return count;
}

/*
 * In a pid namespace of its own: runs a thread with the id 5000. The kernel frees an id some time
 * after its thread has gone, even from /proc, so only a new thread can tell.
 */
static void namesake_start(long count)
{
	for (void *result = NULL; !result;) {
		FILE *last = fopen("/proc/sys/kernel/ns_last_pid", "w");
		pthread_t thread;

		if (!last || fputs("4999", last) < 0 || fclose(last) ||
		    pthread_create(&thread, NULL, namesake_run, (void *)count))
			exit(1);
		pthread_join(thread, &result);
	}
}

static void *symbol(void *handle, const char *name)
{
	void *address = dlsym(handle, name);

	if (!address)
		abort();
	return address;
}

static void spawn_run(char *path)
{
	pid_t child;

	if (!posix_spawn(&child, path, NULL, NULL, (char *[]){path, "keep=1", NULL}, environ))
		waitpid(child, NULL, 0);
}

static void command_run(char *command)
{
	char *argument = command + strcspn(command, "=");

	if (*argument)
		*argument++ = '\0';

	long number = strtol(argument, NULL, 10);

	if (!strcmp(command, "keep"))
		keep_block(number);
	else if (!strcmp(command, "hoard"))
		while (number--)
			keep_block(24);
	else if (!strcmp(command, "churn"))
		churn(number);
	else if (!strcmp(command, "descend"))
		descend(number);
	else if (!strcmp(command, "relay"))
		relay_run(number);
	else if (!strcmp(command, "namesake"))
		namesake_start(number);
	else if (!strcmp(command, "open"))
		library = dlopen(argument, RTLD_NOW);
	else if (!strcmp(command, "call"))
		((void (*)(void))symbol(library, argument))();
	else if (!strcmp(command, "close") && library)
		dlclose(library);
	else if (!strcmp(command, "chdir") && chdir(argument))
		abort();
	else if (!strcmp(command, "sleep"))
		usleep(number * 1000);
	else if (!strcmp(command, "quiet"))
		quiet_await();
	else if (!strcmp(command, "signal"))
		raise((int)number);
	else if (!strcmp(command, "spawn"))
		spawn_run(argument);
	else if (!strcmp(command, "exec"))
		execl(argument, argument, "keep=2", NULL);
}

int main(int argc, char **argv)
{
	char line[512];

	for (int i = 1; i < argc; i++)
		command_run(argv[i]);
	while (argc == 1 && fgets(line, sizeof(line), stdin)) {
		line[strcspn(line, "\n")] = '\0';
		command_run(line);
		puts("done");
		fflush(stdout);
	}
	return 0;
}
