/* What can be told of a command before running it: whether it runs, and whether it preloads. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/** Looks @name up as a shell does. Returns its path, for the caller to free. */
char *executable_find(const char *name, GError **error);

/** Sets @error for an exec of @name that failed with @cause, an errno. Returns false. */
bool executable_fail(const char *name, int cause, GError **error);

/**
 * Returns why the provider cannot be preloaded into @path, or into its interpreter if it is a
 * script, for the caller to free. NULL if nothing is in the way. Sets @harmful, which may be NULL,
 * if trying would break the program.
 */
char *executable_obstacle(const char *path, bool *harmful);
