/*
 * Tells the blocks that the C and C++ runtimes, the loader and the allocator keep for themselves
 * from those that they allocate for the program. Where that is in doubt, a block is the program's.
 */
#pragma once

#include "analyzer/report/resolver.h"

bool stack_is_runtimes_own(struct resolver *resolver, uint32_t stack);
