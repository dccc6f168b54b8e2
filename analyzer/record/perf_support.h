/* What this machine lets this user do with perf events, found by trying. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/** Counts the breakpoints that a thread can have. Fails, with the reason, if they do not work. */
bool perf_support_breakpoints(unsigned *count, GError **error);

/**
 * Sets @obstacle to NULL if kernel stacks can be sampled, and otherwise to what is missing and how
 * to grant it, for the caller to free. Fails if there are no perf events at all.
 */
bool perf_support_samples(char **obstacle, GError **error);
