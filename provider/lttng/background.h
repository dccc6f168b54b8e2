/*
 * The provider's own thread. It emits what idle threads hold, watermarks and resident memory, and
 * it ends a process that only tracer threads would otherwise keep alive.
 */
#pragma once

/** Starts it, unless it runs already. */
void background_start(void);
/** Starts it if need be, and has it make a round now. */
void background_wake(void);

/** What the thread calls when it finds that a session wants an idle process. */
extern void (*background_on_first_session)(void);

/** For the main thread, at the start and in a forked child. */
void background_follow_main_thread(void);

void background_reset_in_child(void);
