/*
 * Looks at an allocator call that has reached a hook while the guard is up. Most are the
 * allocator's or the tracer's own, and rightly go unrecorded. But a signal handler may have
 * interrupted the hook, or jumped out of it and left the guard up: those calls are the program's.
 */
#pragma once

#include <stdint.h>

/** Notes a gap if the call from the return address @caller is the program's. */
void reentry_check(uintptr_t caller);
