#include "analyzer/base/out_of_memory.h"

#include <errno.h>
#include <error.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analyzer/base/output_file.h"

#define SIGNAL_STACK_BYTES (64 << 10)
#define AMPLE_BYTES (32 << 20)

/** 0 until failures are caught. */
static int exit_status;
static struct sigaction old_actions[NSIG];

static void give_up(void)
{
	static const char message[] =
		"ustack: out of memory: a trace takes room for each live block and each distinct "
		"stack; raise `ulimit -v`, select less with --process or --thread, or record with "
		"--sample\n";

	output_file_abandon();
	TEMP_FAILURE_RETRY(write(STDERR_FILENO, message, sizeof(message) - 1));
	_exit(exit_status);
}

static void glib_error_take(const char *domain, GLogLevelFlags level, const char *message,
			    void *data)
{
	if (strstr(message, "failed to allocate"))
		give_up();
	g_log_default_handler(domain, level, message, data);
}

/* With no room left even for its message, GLib aborts, or recurses until the stack overflows. */
static void fault_take(int number)
{
	if (errno == ENOMEM)
		give_up();
	sigaction(number, &old_actions[number], NULL);
	raise(number);
}

void out_of_memory_rule_out(void)
{
	int cause = errno;
	void *room =
		mmap(NULL, AMPLE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (room != MAP_FAILED)
		munmap(room, AMPLE_BYTES);
	else if (exit_status)
		give_up();
	errno = cause;
}

/* libdw's answer to a failed malloc is error(), with the status that the gate has for a regression.
 */
static void error_begin(void)
{
	if (errno == ENOMEM)
		give_up();
	fputs("ustack: ", stderr);
}

void out_of_memory_catch_in_thread(void)
{
	static _Thread_local char room[SIGNAL_STACK_BYTES];
	stack_t old;

	if (exit_status && !sigaltstack(NULL, &old) && old.ss_flags == SS_DISABLE)
		sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof(room)}, NULL);
}

void out_of_memory_catch(int status)
{
	const struct sigaction action = {.sa_handler = fault_take, .sa_flags = SA_ONSTACK};

	exit_status = status;
	out_of_memory_catch_in_thread();
	g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, glib_error_take, NULL);
	g_log_set_handler(NULL, G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, glib_error_take, NULL);
	error_print_progname = error_begin;
	sigaction(SIGABRT, &action, &old_actions[SIGABRT]);
	sigaction(SIGSEGV, &action, &old_actions[SIGSEGV]);
}
