/* The process's part in a census. `ustack record` does the rest, from outside. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "compiler.h"

/** Whether the process runs under `ustack record --leaks`. */
extern bool census_is_wanted HIDDEN;

/** From the library's first constructor, and for each recording that is attached later. */
void census_start(void);

/** Before a fork: returns a time that parts the calling thread's operations, or 0 if none is
 * wanted. */
uint64_t census_fork_prepare(void);

/** In the child, before it announces itself. */
void census_fork_end_in_child(uint64_t time_ns);

/** For a process that is about to exit: waits while its census is taken, if one is wanted. */
void census_await(void);
