/* Function names without what makes them long, or differ from one build to the next. */
#pragma once

#include <stdbool.h>

/**
 * Returns the demangled @function without return type, template arguments, parameters, inline
 * and anonymous namespaces, clone suffixes and the numbers of lambdas. Code that constructs globals
 * is `{initializer}`. The caller frees it.
 */
char *function_name_shorten(const char *function);

/** Likewise for a name from a perf map, whose dots are its scopes. */
char *function_name_shorten_generated(const char *function);

/** Returns the last @count parts of a short name: `b::c` of `a::b::c`. A lambda is no part. */
const char *function_name_tail(const char *name, int count);

/** Whether the glob @pattern matches the short @name, or @name without some leading scopes. */
bool function_name_matches(const char *pattern, const char *name);
