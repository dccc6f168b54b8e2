#include "analyzer/attach/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/attach/attach_error.h"
#include "analyzer/base/proc_files.h"

#define CALL(name, ...)             \
	{                           \
#name, SYS_##name,  \
		{                   \
			__VA_ARGS__ \
		}                   \
	}

/* Those of the trampoline, dlopen and the guest, with arguments that do nothing. */
static const struct {
	const char *name;
	long number;
	long arguments[4];
} calls[] = {
	CALL(getpid, 0),
	CALL(getppid, 0),
	CALL(gettid, 0),
	CALL(tgkill, 0),
	CALL(rt_sigprocmask, SIG_SETMASK),
	CALL(socketpair, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC),
	CALL(recvmsg, -1),
	CALL(openat, AT_FDCWD, 0, O_RDONLY | O_CLOEXEC),
	CALL(read, -1),
	CALL(pread64, -1),
	CALL(fstat, -1),
	CALL(newfstatat, -1),
	CALL(close, -1),
	CALL(mmap, 0, 0, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED | MAP_DENYWRITE),
	CALL(mmap, 0, 0, PROT_READ | PROT_WRITE, MAP_SHARED),
	CALL(mprotect, 0, 0, PROT_READ | PROT_WRITE),
	CALL(mremap, 0),
	CALL(munmap, 0),
	CALL(madvise, 0, 0, MADV_WIPEONFORK),
	CALL(futex, 0, FUTEX_WAKE),
	CALL(prctl, PR_GET_NAME),
};

bool sandbox_is_foreign(pid_t tid)
{
	g_autofree char *status = proc_read(tid, "status", NULL);
	g_autofree char *own = proc_read(getpid(), "status", NULL);
	uint64_t mode = proc_status_number(status, "Seccomp", 10);

	return mode && (mode != proc_status_number(own, "Seccomp", 10) ||
			proc_status_number(status, "Seccomp_filters", 10) !=
				proc_status_number(own, "Seccomp_filters", 10));
}

GPtrArray *sandbox_read(const struct held_thread *thread, GError **error)
{
	g_autoptr(GPtrArray) filters =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	struct sock_filter code[BPF_MAXINSNS];
	long length;

	while ((length = ptrace(PTRACE_SECCOMP_GET_FILTER, thread->tid, (long)filters->len, code)) >
	       0)
		g_ptr_array_add(filters, g_bytes_new(code, length * sizeof(*code)));
	if (errno == ENOENT)
		return g_steal_pointer(&filters);
	g_set_error(error, ATTACH_ERROR, ATTACH_ERROR_FAILED,
		    "its seccomp filter might kill it, and ustack cannot read that; %s",
		    errno == EACCES ? "run the same command with sudo, outside any container"
				    : "start it under `ustack record --`");
	return NULL;
}

/* Counts in *@passed the calls that it lives through. */
static G_GNUC_NORETURN void trial_run(GBytes *filter, volatile size_t *passed)
{
	size_t bytes;
	struct sock_fprog program = {.filter = (void *)g_bytes_get_data(filter, &bytes)};

	program.len = bytes / sizeof(*program.filter);
	prctl(PR_SET_DUMPABLE, 0);
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
	for (size_t i = 0; i < G_N_ELEMENTS(calls); *passed = ++i)
		syscall(calls[i].number, calls[i].arguments[0], calls[i].arguments[1],
			calls[i].arguments[2], calls[i].arguments[3], 0, 0);
	_exit(0);
}

bool sandbox_try(const GPtrArray *filters, GError **error)
{
	size_t *passed = mmap(NULL, sizeof(*passed), PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	size_t count = G_N_ELEMENTS(calls);

	if (passed == MAP_FAILED)
		return attach_fail(error, ATTACH_ERROR_FAILED, "%s", g_strerror(errno));
	for (guint i = 0; i < filters->len && count == G_N_ELEMENTS(calls); i++) {
		*passed = 0;

		pid_t child = fork();

		if (!child)
			trial_run(filters->pdata[i], passed);
		if (child > 0)
			waitpid(child, NULL, 0);
		count = *passed;
	}
	munmap(passed, sizeof(*passed));
	return count == G_N_ELEMENTS(calls) ||
	       attach_fail(error, ATTACH_ERROR_FAILED,
			   "its seccomp filter would kill it for calling %s; allow that call, or "
			   "start it under `ustack record --`",
			   calls[count].name);
}
