/*
 * The provider's own thread. It emits what idle threads hold, watermarks and resident memory, and
 * it ends a process that only tracer threads would otherwise keep alive.
 */
#pragma once

#include <stdint.h>

/** Starts it, unless it runs already. */
void background_start(void);
/** Starts it if need be, and has it make a round now. */
void background_wake(void);

enum main_end {
	MAIN_END_NOT_YET,
	/** By pthread_exit(). Exit handlers will run, under its signal mask. */
	MAIN_END_PTHREAD,
	/** By a system call that libc does not know of, so it would run no exit handlers. */
	MAIN_END_RAW,
};

/** For the main thread, which is ending without ending the process. */
void background_outlive_main(enum main_end end);

void background_reset_in_child(void);
