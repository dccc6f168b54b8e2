/*
 * For a census: clears each new block, so that an earlier owner's pointers keep nothing alive. It
 * puts functions of its own among the next ones, and so costs nothing where it is not begun.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/** Call it when the next functions have been resolved. */
void clearing_begin(void);

/** Returns the allocator's own function for one of the next functions. */
uintptr_t clearing_unwrap(uintptr_t function);

/** For a new block from an operator new. It clears only the size that was asked for. */
void clearing_clear(void *start, size_t bytes);
