/* Follows fork: LTTng registers the child afresh, and the provider starts a new record of it. */
#pragma once

#include <stdbool.h>

/**
 * Registers our fork handlers, once. They hold locks that a thread in malloc may wait for, so they
 * must be inside the program's handlers, and they allocate, so outside the allocator's.
 */
void fork_register_handlers(void);

/** For the constructor. */
void fork_follow(void);

/** Whether the caller is the process's first thread. Others learn so without a system call. */
bool thread_is_main(void);

/** Adds a notice if a forked child has been left untraced. */
void fork_account(void);

/** Says that the calling thread's next fork is daemon()'s, after which the parent just exits. */
void fork_expect_daemon(bool is_expected);
