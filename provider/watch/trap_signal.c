#include "watch/trap_signal.h"

#include <errno.h>
#include <sys/syscall.h>

#include "base/self.h"
#include "base/signal_mask.h"
#include "base/system.h"
#include "lttng/originals.h"

#define TRAP_BIT (1ULL << (SIGTRAP - 1))

/* The functions that were next before ours took their place. */
static struct originals real;
static struct sigaction program_action;
/* The signals whose handlers the program wants run with SIGTRAP blocked. */
static bool masks_trap[NSIG];

static int other_action_swap(int number, const struct sigaction *action, struct sigaction *old)
{
	struct sigaction opened = action ? *action : (struct sigaction){0};
	bool masks = sigismember(&opened.sa_mask, SIGTRAP);

	sigdelset(&opened.sa_mask, SIGTRAP);
	if (real.sigaction(number, action ? &opened : NULL, old) != 0)
		return -1;
	if (old && masks_trap[number])
		sigaddset(&old->sa_mask, SIGTRAP);
	if (action)
		masks_trap[number] = masks;
	return 0;
}

/* A vfork child has no breakpoints, and shares these variables with a parent that has. */
static int action_swap(int number, const struct sigaction *action, struct sigaction *old)
{
	struct sigaction previous = program_action;

	if (!process_is_self())
		return real.sigaction(number, action, old);
	if (number != SIGTRAP)
		return other_action_swap(number, action, old);
	if (action)
		program_action = *action;
	if (old)
		*old = previous;
	return 0;
}

#define HANDLER_SWAP_DEFINE(name, flags)                                                \
	static sighandler_t name##_swap(int number, sighandler_t handler)               \
	{                                                                               \
		struct sigaction action = {.sa_handler = handler, .sa_flags = (flags)}; \
		if (number != SIGTRAP || handler == SIG_ERR)                            \
			return real.name(number, handler);                              \
		action_swap(number, handler == SIG_HOLD ? NULL : &action, &action);     \
		return action.sa_handler;                                               \
	}

HANDLER_SWAP_DEFINE(signal, SA_RESTART)
HANDLER_SWAP_DEFINE(__sysv_signal, SA_RESETHAND | SA_NODEFER)
HANDLER_SWAP_DEFINE(sigset, 0)

void trap_signal_take(void (*handler)(int number, siginfo_t *info, void *context))
{
	struct sigaction ours = {
		.sa_sigaction = handler,
		.sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER,
	};

	sigfillset(&ours.sa_mask);
	sigdelset(&ours.sa_mask, SIGTRAP);
	real = original;
	real.sigaction(SIGTRAP, &ours, &program_action);
	original.sigaction = action_swap;
	original.signal = signal_swap;
	original.__sysv_signal = __sysv_signal_swap;
	original.sigset = sigset_swap;

	uint64_t mask = signals_block();

	signals_spared = SIGTRAP;
	self.watch.trap_is_blocked = mask & TRAP_BIT;
	signals_restore(mask & ~TRAP_BIT);
}

/* The trap strikes again once the handler has returned, so a core shows the program's state. */
static void default_action_take(siginfo_t *info)
{
	uint64_t mask = signals_block();

	signals_restore(mask | TRAP_BIT);
	real.sigaction(SIGTRAP, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
	if (SYSTEM_CALL(SYS_rt_tgsigqueueinfo, getpid(), gettid(), SIGTRAP, info) != 0)
		raise(SIGTRAP);
}

void trap_signal_pass_on(siginfo_t *info, ucontext_t *context)
{
	struct sigaction action = program_action;
	/* The kernel does not let a program block or ignore a trap of its own instructions. */
	bool is_forced = info->si_code > 0;
	bool is_refused = self.watch.trap_is_blocked || action.sa_handler == SIG_IGN;

	if (is_refused && !is_forced) {
		self.watch.trap_is_pending = self.watch.trap_is_blocked;
		return;
	}
	if (is_refused || action.sa_handler == SIG_DFL) {
		default_action_take(info);
		return;
	}
	if (action.sa_flags & SA_RESETHAND)
		program_action.sa_handler = SIG_DFL;
	signals_restore((context->uc_sigmask.__val[0] | action.sa_mask.__val[0]) & ~TRAP_BIT);
	if (action.sa_flags & SA_SIGINFO)
		action.sa_sigaction(SIGTRAP, info, context);
	else
		action.sa_handler(SIGTRAP);
}

int trap_signal_change_mask(mask_function change, int how, const sigset_t *set, sigset_t *old)
{
	bool was_blocked = self.watch.trap_is_blocked;
	bool names_trap = set && (set->__val[0] & TRAP_BIT);
	sigset_t opened = {{set ? set->__val[0] : 0}};

	if (how != SIG_UNBLOCK)
		opened.__val[0] &= ~TRAP_BIT;

	int result = change(how, set ? &opened : NULL, old);

	if (result != 0)
		return result;
	if (old && was_blocked)
		old->__val[0] |= TRAP_BIT;
	if (set && (names_trap || how == SIG_SETMASK))
		self.watch.trap_is_blocked = names_trap && how != SIG_UNBLOCK;
	if (self.watch.trap_is_pending && !self.watch.trap_is_blocked) {
		self.watch.trap_is_pending = false;
		raise(SIGTRAP);
	}
	return 0;
}

static void trap_mask_change(int how)
{
	uint64_t bit = TRAP_BIT;

	SYSTEM_CALL(SYS_rt_sigprocmask, how, &bit, NULL, sizeof(bit));
}

/* A handler may jump out of the wait, so the pretence must never be stricter than before it. */
const sigset_t *trap_signal_begin_wait(struct masked_wait *wait, const sigset_t *mask)
{
	wait->was_blocked = wait->has_raised = false;
	if (!mask || !address_is_readable((uintptr_t)mask))
		return mask;
	if (mask->__val[0] & TRAP_BIT) {
		wait->mask = (sigset_t){{mask->__val[0] & ~TRAP_BIT}};
		return &wait->mask;
	}
	wait->was_blocked = self.watch.trap_is_blocked;
	self.watch.trap_is_blocked = false;
	/* A pending trap must end the wait, so the kernel keeps it until that begins. */
	if (self.watch.trap_is_pending) {
		self.watch.trap_is_pending = false;
		wait->has_raised = true;
		trap_mask_change(SIG_BLOCK);
		raise(SIGTRAP);
	}
	return mask;
}

void trap_signal_end_wait(const struct masked_wait *wait)
{
	if (wait->was_blocked)
		self.watch.trap_is_blocked = true;
	if (wait->has_raised)
		trap_mask_change(SIG_UNBLOCK);
}
