/* The slow x86-64 walk: every register, and every kind of rule. */
#pragma once

#include "unwind/walker.h"

/** Starts at @context, or at the caller if that is NULL. Returns as walker_capture() does. */
bool walk_full(struct walker *walker, const ucontext_t *context, uint32_t max_depth);
