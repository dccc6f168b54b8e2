/* Follows the names of the program's threads, and its wish for a sandbox. */
#include <stdarg.h>
#include <sys/prctl.h>
#include <time.h>

#include "base/phase.h"
#include "loader/next.h"
#include "process/sandbox.h"
#include "record/announce.h"

static void rename_note(int32_t tid, const char *name)
{
	if (!(self.guard & GUARD_TRACER) && phase_get() != PHASE_MUTED && process_is_self())
		announce_thread_name(tid, name);
}

USTACK_EXPORT int pthread_setname_np(pthread_t thread, const char *name)
{
	clockid_t clock;

	next_resolve();

	int error = next.pthread_setname_np(thread, name);

	/* The kernel's id of a thread's CPU clock is made of the thread's own. */
	if (!error && pthread_getcpuclockid(thread, &clock) == 0)
		rename_note(~(clock >> 3), name);
	return error;
}

USTACK_EXPORT int prctl(int option, ...)
{
	unsigned long words[4];
	va_list arguments;

	va_start(arguments, option);
	for (size_t i = 0; i < LENGTH_OF(words); i++)
		words[i] = va_arg(arguments, unsigned long);
	va_end(arguments);
	next_resolve();
	if (option == PR_SET_SECCOMP)
		sandbox_expect();

	int result = next.prctl(option, words[0], words[1], words[2], words[3]);

	if (option == PR_SET_NAME && result == 0)
		rename_note(self_tid(), (const char *)words[0]);
	return result;
}
