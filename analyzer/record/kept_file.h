/* Copies an open file into a trace's folder for symbols. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/**
 * Appends the first @bytes of @source to @path, whose folders it makes. Fails rather than take the
 * disk's last room from the trace itself. The error's message is the bare cause.
 */
bool kept_file_append(const char *path, int source, uint64_t bytes, GError **error);
