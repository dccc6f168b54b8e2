#include "analyzer/record/signals.h"

#include <errno.h>
#include <glib.h>

#define MAX_WAIT_US (INT64_C(3600) * G_USEC_PER_SEC)

void signals_take_over(struct signals *signals)
{
	static const int taken[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
				    SIGUSR2, SIGALRM, SIGCHLD, SIGIO};
	const struct sigaction default_action = {.sa_handler = SIG_DFL};

	sigemptyset(&signals->taken);
	for (size_t i = 0; i < G_N_ELEMENTS(taken); i++)
		sigaddset(&signals->taken, taken[i]);

	/* These two come of ustack's own writes, which then fail with an error instead. */
	sigset_t blocked = signals->taken;

	sigaddset(&blocked, SIGPIPE);
	sigaddset(&blocked, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &blocked, &signals->original_mask);
	/* While SIGCHLD is ignored, children leave no status. */
	sigaction(SIGCHLD, &default_action, &signals->original_child_action);
}

void signals_restore(const struct signals *signals)
{
	sigaction(SIGCHLD, &signals->original_child_action, NULL);
	sigprocmask(SIG_SETMASK, &signals->original_mask, NULL);
}

bool signals_wait(const struct signals *signals, int64_t deadline, siginfo_t *info)
{
	for (;;) {
		int64_t left_us = deadline - g_get_monotonic_time();
		int64_t wait_us = CLAMP(left_us, 0, MAX_WAIT_US);
		struct timespec timeout = {wait_us / G_USEC_PER_SEC,
					   wait_us % G_USEC_PER_SEC * 1000};

		if (sigtimedwait(&signals->taken, info, &timeout) > 0)
			return true;
		if (errno == EAGAIN && left_us <= MAX_WAIT_US)
			return false;
	}
}

bool signals_is_interrupt(int number)
{
	struct sigaction action;

	if (number != SIGHUP && number != SIGINT && number != SIGQUIT && number != SIGTERM)
		return false;
	/* A shell starts background jobs with SIGINT ignored, yet `kill -INT` on one is meant. */
	return number != SIGHUP || sigaction(number, NULL, &action) || action.sa_handler != SIG_IGN;
}

void signals_die_of(int number)
{
	sigset_t set;

	signal(number, SIG_DFL);
	raise(number);
	sigemptyset(&set);
	sigaddset(&set, number);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
}

int signals_take_interrupt(const struct signals *signals)
{
	siginfo_t info;

	while (signals_wait(signals, 0, &info))
		if (signals_is_interrupt(info.si_signo))
			return info.si_signo;
	return 0;
}
