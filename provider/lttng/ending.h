/*
 * The end of a process in the provider, whose rings die with it. outlet_end() emits all that is
 * pending, then `process_end`. After an exit or a signal only the calling thread records; before an
 * exec the others wait. All of this is safe in a signal handler.
 */
#pragma once

#include "record/thread.h"

/** NULL, or what else has to be said before the process ends. Called inside the emit section. */
extern void (*ending_listener)(void);

void ending_by_signal(int number);
void ending_by_exit(int status);

/** For a signal that may or may not end the process. The next tick takes it back. */
void ending_perhaps(int signal_number);
/** For the background thread, inside the emit section. */
void ending_tick(void);

void ending_reset_in_child(void);
