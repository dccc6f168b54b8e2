/*
 * Finds libraries that were loaded later and whose allocator calls never reach the hooks, and adds
 * a notice for each: those that are bound to an allocator of their own, and those in another
 * namespace. A wrapper of dlopen would know at once, but would be taken for its caller, and so
 * break RUNPATH.
 */
#pragma once

#include <stdbool.h>

/** Before anything can have called dlopen. */
void bypass_note_start(void);

/** Around the real dlclose: the last chance to see what it unloads. */
void bypass_unload_begin(bool is_recording);
void bypass_unload_end(void);

/** For the background thread, outside the emit section: a session may end before the process does.
 */
void bypass_tick(void);
/** As the process ends. Safe in a signal handler. */
void bypass_account(void);
/** Calls @work while no module can be unloaded, or not at all if one is being unloaded now. */
void bypass_hold_modules(void (*work)(void));

/** For the guest, which has no thread, as it goes: does the same, ever more rarely after a load. */
void bypass_account_at_times(void);
void bypass_note_load(void);

/** Around a fork, whose child must not inherit the loader's lock from a search of ours. */
void bypass_fork_begin(void);
void bypass_fork_end_in_parent(void);
void bypass_fork_end_in_child(void);
