/* Carries a baseline's call paths over the renaming and moving of functions. */
#pragma once

#include "analyzer/compare/call_paths.h"

/**
 * Returns a copy of @before in the names of @after, which the caller owns. A function that has
 * vanished is taken for one that has appeared, if paths through the two are otherwise alike.
 */
struct call_paths *renames_follow(const struct call_paths *before, const struct call_paths *after);
