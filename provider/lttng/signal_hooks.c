/* The calls that set a signal's action. They see what the program set, never our handlers. */
#include "lttng/fatal_signals.h"

#include "base/lock.h"
#include "base/phase.h"
#include "base/self.h"
#include "lttng/originals.h"

/* A child that did not come through fork() may find the lock held for ever. */
static bool actions_lock(void)
{
	originals_resolve();
	if (phase_get() == PHASE_MUTED || !process_is_self())
		return false;
	lock_take(&signal_actions_lock);
	return true;
}

static void actions_unlock(bool is_locked, int changed_number)
{
	if (!is_locked)
		return;
	fatal_signal_adopt(changed_number);
	lock_release(&signal_actions_lock);
}

USTACK_EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
	bool is_locked = actions_lock();
	int result = original.sigaction(number, action, old);

	if (result == 0 && old)
		fatal_signal_disguise(number, old);
	actions_unlock(is_locked, action ? number : 0);
	return result;
}

static sighandler_t handler_swap(__typeof__(signal) **swap, int number, sighandler_t handler)
{
	bool is_locked = actions_lock();
	struct sigaction old = {.sa_handler = (*swap)(number, handler)};

	fatal_signal_disguise(number, &old);
	actions_unlock(is_locked, number);
	return old.sa_handler;
}

#define SIGNAL_DEFINE(name, next_name)                                     \
	USTACK_EXPORT sighandler_t name(int number, sighandler_t handler)  \
	{                                                                  \
		return handler_swap(&original.next_name, number, handler); \
	}

sighandler_t bsd_signal(int number, sighandler_t handler);

SIGNAL_DEFINE(signal, signal)
SIGNAL_DEFINE(bsd_signal, signal)
SIGNAL_DEFINE(ssignal, signal)
SIGNAL_DEFINE(sysv_signal, __sysv_signal)
SIGNAL_DEFINE(__sysv_signal, __sysv_signal)
SIGNAL_DEFINE(sigset, sigset)

USTACK_EXPORT void abort(void)
{
	originals_resolve();
	fatal_signal_precede_abort();
	original.abort();
	__builtin_unreachable();
}
