/*
 * Flushes before a signal ends the process. Our handler stands in only where the program has the
 * default action, or has a handler that hands over to the default. The program never sees it.
 */
#pragma once

#include <signal.h>

void fatal_signals_arm(void);

/** Under signal_actions_lock: turns what the kernel said of @number into what the program set. */
void fatal_signal_disguise(int number, struct sigaction *action);
/** Under signal_actions_lock: the program has just set @number's action. */
void fatal_signal_adopt(int number);

/** For abort(): does our handler's work now, if the stack may have no room for another signal. */
void fatal_signal_precede_abort(void);
