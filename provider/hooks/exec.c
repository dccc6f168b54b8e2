/*
 * The calls that start another program. Each says so first, or gives the child's pid, so that a
 * reader knows to miss a program that never announces itself.
 */
#include <alloca.h>
#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "base/system.h"
#include "loader/next.h"
#include "record/announce.h"
#include "record/outlet.h"

#define SHELL_PATH "/bin/sh"

/* The result is on the caller's stack, since a vfork child has no other memory of its own. */
#define ENVIRONMENT_EXTEND(envp)                                                                  \
	({                                                                                        \
		size_t words =                                                                    \
			outlet.environment_extend ? outlet.environment_extend(envp, NULL, 0) : 0; \
		char **room = alloca((words + 1) * sizeof(*room));                                \
		words &&outlet.environment_extend(envp, room, words) ? room : (envp);             \
	})

/* A @child of 0 is unknown. An empty @path takes the last such event back. */
static void spawn_note(long child, const char *path)
{
	announce_event(&(struct wire_event){
		.type = WIRE_EVENT_SPAWN, .child.pid = (int32_t)child, .text = path});
}

static void exec_begin(const char *path)
{
	/* The kernel answers a bad pointer with EFAULT, and so must we. */
	bool is_readable = address_is_readable((uintptr_t)path & ~(uintptr_t)7);

	next_resolve();
	path = is_readable && *path ? path : "(descriptor)";
	if (process_is_self())
		outlet_end((struct wire_process_end){.reason = WIRE_END_EXEC}, path);
	else
		spawn_note(SYSTEM_CALL(SYS_getpid), path);
}

static int exec_failed(int result)
{
	if (process_is_self())
		outlet_end((struct wire_process_end){.reason = WIRE_END_RESUMED}, "");
	else
		spawn_note(SYSTEM_CALL(SYS_getpid), "");
	return result;
}

static int exec_path(const char *path, char *const argv[], char *const envp[])
{
	exec_begin(path);
	return exec_failed(next.execve(path, argv, ENVIRONMENT_EXTEND(envp)));
}

static int exec_search(const char *file, char *const argv[], char *const envp[])
{
	exec_begin(file);
	return exec_failed(next.execvpe(file, argv, ENVIRONMENT_EXTEND(envp)));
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
	return exec_failed(next.fexecve(fd, argv, ENVIRONMENT_EXTEND(envp)));
}

USTACK_EXPORT int execveat(int fd, const char *path, char *const argv[], char *const envp[],
			   int flags)
{
	exec_begin(path);
	return exec_failed(next.execveat(fd, path, argv, ENVIRONMENT_EXTEND(envp), flags));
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
		int error = next.name(child, path, actions, attributes, argv,                \
				      ENVIRONMENT_EXTEND(envp));                             \
		if (!error)                                                                  \
			spawn_note(*child, path);                                            \
		return error;                                                                \
	}

SPAWN_DEFINE(posix_spawn)
SPAWN_DEFINE(posix_spawnp)

/* Returns 0 if the process has been reaped already, or there is no /proc. */
static long pidfd_read_pid(int pidfd)
{
	TRACER_SCOPE(entry);
	char path[sizeof("/proc/self/fdinfo/") + 10] = "/proc/self/fdinfo/";
	char *digit = path + strlen(path);
	char text[256] = "";

	for (int rest = pidfd; rest >= 10; rest /= 10)
		digit++;
	do
		*digit-- = (char)('0' + pidfd % 10);
	while (pidfd /= 10);

	int fd = file_open(path);

	if (fd >= 0) {
		file_read_text(fd, text, sizeof(text), 0);
		file_close(fd);
	}

	const char *line = strstr(text, "\nPid:");
	long pid = line ? strtol(line + strlen("\nPid:"), NULL, 10) : 0;

	return pid > 0 ? pid : 0;
}

/* glibc has these from 2.39. Before that, only a program that probes for them finds ours. */
#define PIDFD_SPAWN_DEFINE(name)                                                              \
	USTACK_EXPORT __typeof__(posix_spawn)(name);                                          \
	int name(int *pidfd, const char *path, const posix_spawn_file_actions_t *actions,     \
		 const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]) \
	{                                                                                     \
		next_resolve();                                                               \
		int error = next.name ? next.name(pidfd, path, actions, attributes, argv,     \
						  ENVIRONMENT_EXTEND(envp))                   \
				      : ENOSYS;                                               \
		if (!error && outlet_is_wanted())                                             \
			spawn_note(pidfd_read_pid(*pidfd), path);                             \
		return error;                                                                 \
	}

PIDFD_SPAWN_DEFINE(pidfd_spawn)
PIDFD_SPAWN_DEFINE(pidfd_spawnp)

/* libc spawns the shell of these two without passing a hook. */
USTACK_EXPORT int system(const char *command)
{
	next_resolve();
	spawn_note(0, SHELL_PATH);
	return next.system(command);
}

USTACK_EXPORT FILE *popen(const char *command, const char *mode)
{
	next_resolve();

	FILE *stream = next.popen(command, mode);

	if (stream)
		spawn_note(0, SHELL_PATH);
	return stream;
}
