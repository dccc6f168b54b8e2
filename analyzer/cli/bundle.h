/* Makes a trace folder self-contained, for `ustack bundle` and `ustack record --bundle`. */
#pragma once

#include "analyzer/cli/input.h"

/**
 * Copies what names the frames of the trace in @folder into it, and says so on standard error.
 * Fails if the trace cannot be read or written, or, after copying the rest, if a file was not
 * found.
 */
bool bundle_trace(const struct input_options *options, const char *folder, GError **error);
