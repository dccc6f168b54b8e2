#include "analyzer/record/perf_support.h"

#include <errno.h>

#include "analyzer/record/deadline.h"
#include "analyzer/record/record_error.h"
#include "provider/wire/perf_events.h"
#include "provider/wire/watch_protocol.h"

#define TRIAL_TIMEOUT_MS 10000
/* Above this, the kernels of Debian and Ubuntu give no perf events at all without CAP_SYS_ADMIN. */
#define PARANOID_USER_ONLY 2

static int paranoid_level(void)
{
	g_autofree char *text = NULL;

	g_file_get_contents("/proc/sys/kernel/perf_event_paranoid", &text, NULL, NULL);
	return text ? (int)g_ascii_strtoll(text, NULL, 10) : 0;
}

static bool is_for_lack_of_privilege(int cause)
{
	return cause == EACCES && paranoid_level() > PARANOID_USER_ONLY;
}

static bool refusal_explain(int cause, GError **error)
{
	const char *advice = "the kernel or this virtual machine lacks them; Linux 5.19 is needed";

	if (is_for_lack_of_privilege(cause))
		advice = "run `sysctl kernel.perf_event_paranoid=2` as root";
	else if (cause == EPERM || cause == EACCES || cause == ENOSYS)
		advice = "a seccomp filter or a security policy may forbid them; give a container "
			 "CAP_PERFMON";
	else if (cause == ENOSPC)
		advice = "a debugger or another tracer holds all the breakpoints";
	return record_fail(error, RECORD_ERROR_FAILED,
			   "perf events are unavailable (perf_event_open: %s): %s",
			   g_strerror(cause), advice);
}

static __attribute__((noinline)) void trial_target(void)
{
	__asm__ volatile("");
}

/* In a child, which a seccomp filter or a kernel that forces a blocked SIGTRAP would kill. */
static bool breakpoints_work(G_GNUC_UNUSED const void *input, uint64_t *count, GError **error)
{
	sigset_t trap;

	sigemptyset(&trap);
	sigaddset(&trap, SIGTRAP);
	sigprocmask(SIG_BLOCK, &trap, NULL);
	*count = 0;
	while (*count < CALLS_MAX_SLOTS &&
	       perf_event_open(perf_breakpoint((uintptr_t)trial_target, 0, true)) >= 0)
		++*count;
	if (!*count)
		return refusal_explain(errno, error);
	trial_target();
	sigpending(&trap);
	return sigismember(&trap, SIGTRAP) ||
	       record_fail(error, RECORD_ERROR_FAILED,
			   "perf events are unavailable: this machine accepts hardware breakpoints "
			   "but they do not fire");
}

static bool trial_run(deadline_work work, uint64_t *result, GError **error)
{
	g_autoptr(GError) cause = NULL;

#ifndef __x86_64__
	return record_fail(error, RECORD_ERROR_FAILED, "functions can be watched on x86-64 only");
#endif
	if (deadline_run(work, NULL, TRIAL_TIMEOUT_MS, result, &cause))
		return true;
	if (g_str_has_prefix(cause->message, "perf events"))
		return record_fail(error, RECORD_ERROR_FAILED, "%s", cause->message);
	return record_fail(
		error, RECORD_ERROR_FAILED,
		"perf events are unavailable: a process that tried them was killed, by a "
		"seccomp filter or by a kernel older than 5.19");
}

bool perf_support_breakpoints(unsigned *count, GError **error)
{
	uint64_t found = 0;
	bool works = trial_run(breakpoints_work, &found, error);

	*count = found;
	return works;
}

static bool samples_work(G_GNUC_UNUSED const void *input, uint64_t *are_allowed, GError **error)
{
	struct perf_event_attr unprivileged = {
		.type = PERF_TYPE_SOFTWARE,
		.size = PERF_ATTR_SIZE_VER7,
		.config = PERF_COUNT_SW_DUMMY,
		.exclude_kernel = 1,
	};

	*are_allowed = perf_event_open(perf_sampler(0)) >= 0;
	return perf_event_open(unprivileged) >= 0 || is_for_lack_of_privilege(errno) ||
	       refusal_explain(errno, error);
}

bool perf_support_samples(char **obstacle, GError **error)
{
	uint64_t are_allowed = false;

	*obstacle = NULL;
	if (!trial_run(samples_work, &are_allowed, error))
		return false;

	int level = paranoid_level();

	if (!are_allowed)
		*obstacle = g_strdup_printf(
			"slow calls have no kernel stacks, because kernel.perf_event_paranoid is "
			"%d\n"
			"Record as root, or with %s and CAP_SYSLOG, or after `sysctl "
			"kernel.perf_event_paranoid=1 kernel.kptr_restrict=0`.",
			level, level > PARANOID_USER_ONLY ? "CAP_SYS_ADMIN" : "CAP_PERFMON");
	return true;
}
