/*
 * Flushes before a signal ends the process, and makes the program's handlers of such signals wait
 * while the provider holds a lock or writes an event. The program never sees our handlers.
 */
#pragma once

#include <signal.h>

void fatal_signals_arm(void);

/** Under signal_actions_lock: turns what the kernel said of @number into what the program set. */
void fatal_signal_disguise(int number, struct sigaction *action);
/** Under signal_actions_lock: the program has just set @number's action. */
void fatal_signal_adopt(int number);

/**
 * For abort(): tells our handler that the process will not survive the signal, or does its work
 * now, if the stack may have no room for another signal.
 */
void fatal_signal_precede_abort(void);
