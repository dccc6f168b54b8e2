#include "lttng/fatal_signals.h"

#include <unistd.h>

#include "base/system.h"
#include "lttng/ending.h"
#include "lttng/originals.h"
#include "lttng/spare_stack.h"

#define BIT(number) (1ULL << ((number)-1))
#define FAULTS (BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGILL) | BIT(SIGFPE) | BIT(SIGTRAP) | BIT(SIGSYS))
#define HARMLESS                                                                                   \
	(BIT(SIGKILL) | BIT(SIGSTOP) | BIT(SIGCHLD) | BIT(SIGCONT) | BIT(SIGTSTP) | BIT(SIGTTIN) | \
	 BIT(SIGTTOU) | BIT(SIGURG) | BIT(SIGWINCH))
#define STANDARD_SIGNALS 32

static bool is_armed;
/* What the program has set, for each signal where the kernel has a handler of ours. */
static struct sigaction program_actions[NSIG];

static void signal_send_again(int number, siginfo_t *info)
{
	/* Only kill() can send a real-time signal once `ulimit -i` is reached. */
	if (SYSTEM_CALL(SYS_rt_tgsigqueueinfo, getpid(), gettid(), number, info) &&
	    SYSTEM_CALL(SYS_tgkill, getpid(), gettid(), number))
		SYSTEM_CALL(SYS_kill, getpid(), number);
}

/* A fault would only strike again, and a real-time signal would lose its place in the queue. */
static bool handler_can_wait(int number)
{
	return number < STANDARD_SIGNALS && !(FAULTS & BIT(number));
}

static void on_default(int number, siginfo_t *info, void *context)
{
	bool cannot_wait = number == SIGABRT || ((FAULTS & BIT(number)) && info->si_code > 0);

	if (self.critical && !cannot_wait) {
		self.deferred_signal = number;
		return;
	}
	if (!self.critical)
		ending_by_signal(number);

	/* Sent again with its details, it strikes on return, so a core shows the program's state.
	 */
	original.sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
	sigdelset(&((ucontext_t *)context)->uc_sigmask, number);
	signal_send_again(number, info);
}

static void on_handled(int number, siginfo_t *info, void *context);

/* A handler that never came back would leave half an event, which wedges LTTng's buffer. */
static void handler_postpone(int number, siginfo_t *info, ucontext_t *context,
			     struct sigaction *action)
{
	uint64_t bit = BIT(number);

	SYSTEM_CALL(SYS_rt_sigprocmask, SIG_BLOCK, &bit, NULL, sizeof(bit));
	sigaddset(&context->uc_sigmask, number);
	__atomic_fetch_or(&self.postponed_signals, bit, __ATOMIC_RELAXED);
	if (action->sa_flags & SA_RESETHAND) {
		action->sa_sigaction = on_handled;
		action->sa_flags |= SA_SIGINFO;
		original.sigaction(number, action, NULL);
	}
	signal_send_again(number, info);
}

static void on_handled(int number, siginfo_t *info, void *context)
{
	struct sigaction action = program_actions[number];
	bool is_from_abort = number == SIGABRT && self.lttng.is_aborting;

	/* The handler may jump out of abort(). */
	if (is_from_abort)
		self.lttng.is_aborting = false;
	/* Another thread has just taken the handler away. */
	if (action.sa_handler == SIG_DFL) {
		on_default(number, info, context);
		return;
	}
	if (self.critical && number != SIGABRT && handler_can_wait(number)) {
		handler_postpone(number, info, context, &action);
		return;
	}
	/* The kernel has just put the default back. */
	if (action.sa_flags & SA_RESETHAND) {
		lock_take(&signal_actions_lock);
		fatal_signal_adopt(number);
		lock_release(&signal_actions_lock);
	}
	if (action.sa_flags & SA_SIGINFO)
		action.sa_sigaction(number, info, context);
	else
		action.sa_handler(number);
	if (number != SIGABRT || self.critical)
		return;
	/* abort() now ends the process unseen. libc's own calls of it pass no hook. */
	if (is_from_abort)
		ending_by_signal(number);
	else
		ending_perhaps(number);
}

static bool is_ours(const struct sigaction *action)
{
	return action->sa_sigaction == on_default || action->sa_sigaction == on_handled;
}

void fatal_signal_disguise(int number, struct sigaction *action)
{
	if (!is_ours(action))
		return;

	/* siginterrupt() changes this one without passing a hook. */
	int kept = action->sa_sigaction == on_handled ? SA_RESTART : 0;

	action->sa_sigaction = program_actions[number].sa_sigaction;
	action->sa_flags = (program_actions[number].sa_flags & ~kept) | (action->sa_flags & kept);
	action->sa_mask = program_actions[number].sa_mask;
}

void fatal_signal_adopt(int number)
{
	TRACER_SCOPE(entry);
	struct sigaction action;

	if (!is_armed || number <= 0 || number >= NSIG || (HARMLESS & BIT(number)) ||
	    !process_is_self() || original.sigaction(number, NULL, &action) != 0 ||
	    is_ours(&action) || action.sa_handler == SIG_IGN)
		return;

	struct sigaction ours = action;

	if (action.sa_handler == SIG_DFL) {
		/* The first process of a namespace ignores what it does not handle. */
		if (getpid() == 1)
			return;
		ours.sa_sigaction = on_default;
		/* The alternate stack may be small, so it serves only where the stack may be full.
		 */
		ours.sa_flags = SA_SIGINFO | SA_RESTART | (number == SIGSEGV ? SA_ONSTACK : 0);
		sigfillset(&ours.sa_mask);
	} else if (handler_can_wait(number) || (action.sa_flags & SA_RESETHAND)) {
		ours.sa_sigaction = on_handled;
		ours.sa_flags |= SA_SIGINFO;
	} else {
		return;
	}
	program_actions[number] = action;
	original.sigaction(number, &ours, NULL);
}

void fatal_signal_precede_abort(void)
{
	struct sigaction action;

	if (!is_armed || original.sigaction(SIGABRT, NULL, &action) != 0)
		return;
	self.lttng.is_aborting = action.sa_sigaction == on_handled && process_is_self();
	if (action.sa_sigaction != on_default || !thread_is_on_signal_stack())
		return;
	action.sa_handler = SIG_DFL;
	if (!self.critical)
		ending_by_signal(SIGABRT);
	original.sigaction(SIGABRT, &action, NULL);
}

void fatal_signals_arm(void)
{
	lock_take(&signal_actions_lock);
	if (!is_armed) {
		is_armed = true;
		for (int number = 1; number < NSIG; number++)
			fatal_signal_adopt(number);
	}
	lock_release(&signal_actions_lock);
}
