/*
 * Recognises the functions that only hand their caller's size to the allocator. The evidence is a
 * function's types and its name. Neither depends on the optimizer or on what a run did, so two
 * runs and two builds agree, and their call paths compare.
 */
#pragma once

#include "analyzer/symbols/symbolizer_types.h"

/** @name is the frame's short name, or NULL. */
bool thin_wrapper_is(const struct frame *frame, const char *name);
