/*
 * A process that a signal kills cannot say so, and the kernel tells only its parent. These hooks
 * pass that on to the collector, with a time that is before all that the parent does next.
 */
#include <sys/resource.h>
#include <sys/wait.h>

#include "loader/next.h"
#include "record/announce.h"

static __typeof__(wait4) *next_wait4;
static __typeof__(waitid) *next_waitid;

/* Not at the first call, which may be in a signal handler. */
__attribute__((constructor(102))) static void waits_resolve(void)
{
	if (next_waitid)
		return;

	TRACER_SCOPE(entry);

	next_resolve();
	next_wait4 = (__typeof__(next_wait4))next_find("wait4");
	next_waitid = (__typeof__(next_waitid))next_find("waitid");
}

static void child_end_note(pid_t pid, int status)
{
	if (pid > 0 && (WIFEXITED(status) || WIFSIGNALED(status)))
		announce_event(
			&(struct wire_event){.type = WIRE_EVENT_CHILD_END, .child = {pid, status}});
}

static pid_t child_await(pid_t which, int *status, int flags, struct rusage *usage)
{
	int own_status = 0;

	waits_resolve();
	status = status ?: &own_status;

	pid_t pid = next_wait4(which, status, flags, usage);

	if (pid > 0)
		child_end_note(pid, *status);
	return pid;
}

USTACK_EXPORT pid_t wait4(pid_t which, int *status, int flags, struct rusage *usage)
{
	return child_await(which, status, flags, usage);
}

USTACK_EXPORT pid_t wait3(int *status, int flags, struct rusage *usage)
{
	return child_await(-1, status, flags, usage);
}

USTACK_EXPORT pid_t waitpid(pid_t which, int *status, int flags)
{
	return child_await(which, status, flags, NULL);
}

USTACK_EXPORT pid_t wait(int *status)
{
	return child_await(-1, status, 0, NULL);
}

USTACK_EXPORT int waitid(idtype_t type, id_t which, siginfo_t *info, int flags)
{
	waits_resolve();

	int result = next_waitid(type, which, info, flags);

	if (result == 0 && info && info->si_code == CLD_EXITED)
		child_end_note(info->si_pid, W_EXITCODE(info->si_status, 0));
	else if (result == 0 && info &&
		 (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED))
		child_end_note(info->si_pid, W_EXITCODE(0, info->si_status));
	return result;
}
