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

/** The main thread is ending without ending the process. Exit handlers will run under @mask. */
void background_outlive_main(uint64_t mask);

void background_reset_in_child(void);
