#include "analyzer/attach/held_thread.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "analyzer/attach/attach_error.h"
#include "analyzer/attach/permission.h"
#include "analyzer/base/blocked_call.h"
#include "analyzer/base/interrupted_call.h"
#include "analyzer/base/proc_files.h"

/* The kernel's own results of an interrupted call, which only a tracer sees. */
#define ERESTARTSYS 512
#define ERESTARTNOINTR 513
/* Goes on through restart_syscall(), which knows when the wait was to end. */
#define ERESTART_RESTARTBLOCK 516

#define SYSCALL_INSTRUCTION_BYTES 2
#define STOP_TIMEOUT_US (5 * G_USEC_PER_SEC)

enum disturbance {
	/* It waits, and will wait exactly as long as it would have. */
	DISTURBANCE_NONE,
	DISTURBANCE_PAUSE,
	/* Its timeout starts again. */
	DISTURBANCE_LONGER_WAIT,
	DISTURBANCE_HARM,
};

static enum disturbance call_disturbance(const struct blocked_call *call)
{
	const uint64_t *arguments = call->arguments;

	if (blocked_call_would_be_cut(call))
		return DISTURBANCE_HARM;
	switch (call->number) {
	case SYS_write:
	case SYS_sendto:
		return DISTURBANCE_PAUSE;
	case SYS_epoll_wait:
	case SYS_epoll_pwait:
		return (int)arguments[3] < 0 ? DISTURBANCE_NONE : DISTURBANCE_LONGER_WAIT;
	case SYS_epoll_pwait2:
	case SYS_semtimedop:
		return arguments[3] ? DISTURBANCE_LONGER_WAIT : DISTURBANCE_NONE;
	case SYS_rt_sigtimedwait:
		return arguments[2] ? DISTURBANCE_LONGER_WAIT : DISTURBANCE_NONE;
	case SYS_io_getevents:
	case SYS_io_uring_enter:
	case SYS_recvmmsg:
		return DISTURBANCE_LONGER_WAIT;
	default:
		return DISTURBANCE_NONE;
	}
}

static enum disturbance thread_disturbance(pid_t tid)
{
	g_autofree char *status = proc_read(tid, "status", NULL);
	char state = *proc_status_find(status, "State");

	/* Any other has ended, is stopped, or may not answer for long, as the caller of vfork. */
	if (state != 'S' && state != 'R')
		return DISTURBANCE_HARM;

	struct blocked_call call;

	return blocked_call_read(tid, &call) ? call_disturbance(&call) : DISTURBANCE_PAUSE;
}

GArray *held_thread_candidates(pid_t pid)
{
	g_autoptr(GArray) threads = proc_threads(pid);
	g_autofree enum disturbance *disturbances = g_new(enum disturbance, threads->len);
	GArray *candidates = g_array_new(FALSE, FALSE, sizeof(pid_t));

	for (guint i = 0; i < threads->len; i++)
		disturbances[i] = thread_disturbance(g_array_index(threads, pid_t, i));
	/*
	 * The first thread comes last. While that one is traced, the kernel queues the signals that
	 * the process ignores, and they interrupt the others' waits.
	 */
	for (enum disturbance wanted = 0; wanted < DISTURBANCE_HARM; wanted++)
		for (guint i = 1; i <= threads->len; i++)
			if (disturbances[i % threads->len] == wanted)
				g_array_append_val(candidates,
						   g_array_index(threads, pid_t, i % threads->len));
	return candidates;
}

bool held_thread_await(const struct held_thread *thread, int64_t deadline, int *status)
{
	sigset_t child;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	/* Where there is nothing to wait for, the thread has ended. */
	for (*status = 0; !waitpid(thread->tid, status, WNOHANG | __WALL);) {
		int64_t left_us = deadline - g_get_monotonic_time();

		if (left_us <= 0)
			return false;
		sigtimedwait(&child, NULL,
			     &(struct timespec){left_us / G_USEC_PER_SEC,
						left_us % G_USEC_PER_SEC * 1000});
	}
	return true;
}

int64_t held_thread_release(const struct held_thread *thread, int signal)
{
	ptrace(PTRACE_DETACH, thread->tid, NULL, (long)signal);
	return g_get_monotonic_time() - thread->since;
}

static bool seizure_explain(pid_t tid, GError **error)
{
	g_autofree char *status = proc_read(tid, "status", NULL);

	if (strchr("ZX", *proc_status_find(status, "State")))
		return attach_fail(error, ATTACH_ERROR_NOT_NOW, "its threads keep ending");
	permission_explain(tid, error);
	/* The other tracer may be another ustack, which is soon done. */
	if (error && (proc_status_number(status, "TracerPid", 10) ||
		      attach_error_is(*error, ATTACH_ERROR_GONE)))
		(*error)->code = ATTACH_ERROR_NOT_NOW;
	return false;
}

bool held_thread_take(struct held_thread *thread, pid_t tid, GError **error)
{
	struct user_regs_struct *registers = &thread->registers;
	int status;

	*thread = (struct held_thread){.tid = tid, .since = g_get_monotonic_time()};
	if (ptrace(PTRACE_SEIZE, tid, NULL, NULL))
		return seizure_explain(tid, error);
	ptrace(PTRACE_INTERRUPT, tid, NULL, NULL);
	if (!held_thread_await(thread, thread->since + STOP_TIMEOUT_US, &status))
		return attach_fail(error, ATTACH_ERROR_FAILED,
				   "its thread %d is stuck in the kernel, or is frozen", tid);
	if (!WIFSTOPPED(status) || ptrace(PTRACE_GETREGS, tid, NULL, registers))
		return attach_fail(error, ATTACH_ERROR_NOT_NOW, "its threads keep ending");

	bool is_event = status >> 16 == PTRACE_EVENT_STOP;
	bool is_job_stop = is_event && WSTOPSIG(status) != SIGTRAP;

	if (!is_job_stop && interrupted_call_undo(registers))
		ptrace(PTRACE_SETREGS, tid, NULL, registers);
	if (is_event && !is_job_stop)
		return true;
	held_thread_release(thread, is_event ? 0 : WSTOPSIG(status));
	return attach_fail(error, ATTACH_ERROR_NOT_NOW, "signals keep interrupting it");
}

bool held_thread_was_waiting(const struct held_thread *thread)
{
	int64_t code = -(int64_t)thread->registers.rax;

	return (int64_t)thread->registers.orig_rax >= 0 &&
	       (code == ERESTARTSYS || code == ERESTARTNOINTR || code == ERESTARTNOHAND ||
		code == ERESTART_RESTARTBLOCK);
}

struct user_regs_struct held_thread_rewound(const struct held_thread *thread)
{
	struct user_regs_struct registers = thread->registers;

	if (held_thread_was_waiting(thread)) {
		registers.rax = (int64_t)registers.rax == -ERESTART_RESTARTBLOCK
					? SYS_restart_syscall
					: registers.orig_rax;
		registers.rip -= SYSCALL_INSTRUCTION_BYTES;
	}
	return registers;
}
