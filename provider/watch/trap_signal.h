/*
 * Shares SIGTRAP with the program. The kernel always has our handler and never has the signal
 * blocked; the program sees the action and the mask that it set, and gets its own traps.
 */
#pragma once

#include "watch/companion.h"

/** Installs @handler, which must be safe to enter again, and runs with all else blocked. */
void trap_signal_take(void (*handler)(int number, siginfo_t *info, void *context));

/** From that handler: does with a trap that is not ours what the program asked for. */
void trap_signal_pass_on(siginfo_t *info, ucontext_t *context);

int trap_signal_change_mask(mask_function change, int how, const sigset_t *set, sigset_t *old);
const sigset_t *trap_signal_begin_wait(struct masked_wait *wait, const sigset_t *mask);
void trap_signal_end_wait(const struct masked_wait *wait);
