/*
 * The signals of `ustack record` itself. They are blocked and taken one by one, so that none can
 * end it before it has cleaned up, and the program starts with the state that ustack was given.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct signals {
	sigset_t taken;
	sigset_t original_mask;
	struct sigaction original_child_action;
};

void signals_take_over(struct signals *signals);

/** For a child that is about to become the program. */
void signals_restore(const struct signals *signals);

/** Returns false if @deadline comes before a signal. */
bool signals_wait(const struct signals *signals, int64_t deadline, siginfo_t *info);

/** Whether @number asks ustack to end, as Ctrl-C does, and it was not told to ignore that. */
bool signals_is_interrupt(int number);

/** Ends ustack as the signal @number would have, had it not been taken over. */
void signals_die_of(int number);

/** Takes all that are pending. Returns the number of an interrupt among them, or 0. */
int signals_take_interrupt(const struct signals *signals);
