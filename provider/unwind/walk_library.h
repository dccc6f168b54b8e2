/* The walk by the compiler's own unwinder: for other architectures, and the fast walk's oracle. */
#pragma once

#include "unwind/walker.h"

/**
 * Starts at the caller, or with @from_signal at what the innermost signal interrupted. Returns as
 * walker_capture() does.
 */
bool walk_library(struct walker *walker, bool from_signal, uint32_t max_depth);
