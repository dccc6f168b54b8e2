/* The calls that end a process without its exit handlers, fork it, or start another program. */
#include <alloca.h>
#include <stdarg.h>
#include <sys/syscall.h>

#include "base/system.h"
#include "emit/phase.h"
#include "process/background.h"
#include "process/fork.h"
#include "process/next.h"
#include "process/process.h"
#include "process/tracer_threads.h"

static void spawn_note(pid_t child, const char *path)
{
	struct emission emission;

	/* A vfork child must not take a state in its parent's name. */
	if (self.thread && process_emit_begin(&emission)) {
		emit_spawn(child, path);
		process_emit_end(&emission);
	}
}

static void exec_begin(const char *path)
{
	/* The kernel answers a bad pointer with EFAULT, and so must we. */
	bool is_readable = address_is_readable((uintptr_t)path & ~(uintptr_t)7);

	next_resolve();
	path = is_readable && *path ? path : "(descriptor)";
	if (process_is_self())
		process_end(WIRE_END_EXEC, 0, path);
	else
		spawn_note(getpid(), path);
}

static int exec_failed(int result)
{
	if (process_is_self())
		process_resume();
	else
		spawn_note(getpid(), "");
	return result;
}

static int exec_path(const char *path, char *const argv[], char *const envp[])
{
	exec_begin(path);
	return exec_failed(next.execve(path, argv, envp));
}

static int exec_search(const char *file, char *const argv[], char *const envp[])
{
	exec_begin(file);
	return exec_failed(next.execvpe(file, argv, envp));
}

USTACK_EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
	return exec_path(path, argv, envp);
}

USTACK_EXPORT int execv(const char *path, char *const argv[])
{
	return exec_path(path, argv, environ);
}

USTACK_EXPORT int execvpe(const char *file, char *const argv[], char *const envp[])
{
	return exec_search(file, argv, envp);
}

USTACK_EXPORT int execvp(const char *file, char *const argv[])
{
	return exec_search(file, argv, environ);
}

USTACK_EXPORT int fexecve(int fd, char *const argv[], char *const envp[])
{
	exec_begin("");
	return exec_failed(next.fexecve(fd, argv, envp));
}

USTACK_EXPORT int execveat(int fd, const char *path, char *const argv[], char *const envp[],
			   int flags)
{
	exec_begin(path);
	return exec_failed(next.execveat(fd, path, argv, envp, flags));
}

static int exec_list(__typeof__(exec_path) *exec, const char *path, const char *first,
		     va_list arguments, bool has_environment)
{
	size_t count = 0;
	va_list counted;

	va_copy(counted, arguments);
	for (const char *argument = first; argument; argument = va_arg(counted, const char *))
		count++;
	va_end(counted);

	char **argv = alloca((count + 1) * sizeof(*argv));

	argv[0] = (char *)first;
	for (size_t i = 1; i <= count; i++)
		argv[i] = va_arg(arguments, char *);
	return exec(path, argv, has_environment ? va_arg(arguments, char **) : environ);
}

#define EXEC_LIST_DEFINE(name, exec, has_environment)                                  \
	USTACK_EXPORT int name(const char *path, const char *first, ...)               \
	{                                                                              \
		va_list arguments;                                                     \
		va_start(arguments, first);                                            \
		int result = exec_list(exec, path, first, arguments, has_environment); \
		va_end(arguments);                                                     \
		return result;                                                         \
	}

EXEC_LIST_DEFINE(execl, exec_path, false)
EXEC_LIST_DEFINE(execle, exec_path, true)
EXEC_LIST_DEFINE(execlp, exec_search, false)

#define SPAWN_DEFINE(name)                                                                   \
	USTACK_EXPORT int name(                                                              \
		pid_t *out, const char *path, const posix_spawn_file_actions_t *actions,     \
		const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]) \
	{                                                                                    \
		pid_t own;                                                                   \
		pid_t *child = out ? out : &own;                                             \
		next_resolve();                                                              \
		int error = next.name(child, path, actions, attributes, argv, envp);         \
		if (!error)                                                                  \
			spawn_note(*child, path);                                            \
		return error;                                                                \
	}

SPAWN_DEFINE(posix_spawn)
SPAWN_DEFINE(posix_spawnp)

static void exit_announce(int status)
{
	/* From a handler that interrupted a hook: unlike exit(), this has no more calls to miss. */
	if (!self.critical && process_is_self())
		self.guard &= ~GUARD_BUSY;
	process_end(WIRE_END_EXIT, status & 0xff, "");
}

USTACK_EXPORT void _exit(int status)
{
	next_resolve();
	exit_announce(status);
	next._exit(status);
	__builtin_unreachable();
}

USTACK_EXPORT void _Exit(int status)
{
	_exit(status);
}

/* The handlers that run next may still allocate, and are recorded as late exit handlers are. */
USTACK_EXPORT void quick_exit(int status)
{
	next_resolve();
	process_end(WIRE_END_EXIT, status & 0xff, "");
	next.quick_exit(status);
	__builtin_unreachable();
}

/* Untraced, the process would end with its last thread. The tracer's threads must not keep it. */
static NOINLINE void raw_exit_prepare(long number, int status)
{
	if (number == SYS_exit) {
		if (!process_is_ready() || !thread_is_main() || !process_is_self())
			return;
		if (!tracer_threads_are_alone_with_main()) {
			background_outlive_main(MAIN_END_RAW);
			return;
		}
	}
	exit_announce(status);
	next.syscall(SYS_exit_group, status);
}

USTACK_EXPORT long syscall(long number, ...)
{
	long words[6];
	va_list arguments;

	va_start(arguments, number);
	for (size_t i = 0; i < COUNT_OF(words); i++)
		words[i] = va_arg(arguments, long);
	va_end(arguments);
	next_resolve();
	if (UNLIKELY(number == SYS_exit_group || number == SYS_exit))
		raw_exit_prepare(number, (int)words[0]);
	return next.syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

USTACK_EXPORT int __register_atfork(void (*prepare)(void), void (*parent)(void),
				    void (*child)(void), void *owner)
{
	next_resolve();
	if (!next_is_allocators(prepare))
		fork_register_handlers();
	return next.__register_atfork(prepare, parent, child, owner);
}

USTACK_EXPORT int daemon(int keeps_directory, int keeps_streams)
{
	pid_t parent = getpid();

	next_resolve();
	fork_expect_daemon(true);

	int result = next.daemon(keeps_directory, keeps_streams);

	fork_expect_daemon(false);
	/* The parent comes back only if the fork failed. */
	if (getpid() == parent)
		process_resume();
	return result;
}
