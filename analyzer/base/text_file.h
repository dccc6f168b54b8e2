/* The lines of a file that people edit by hand, whatever their editor did to it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/** A longer file is refused. */
#define TEXT_FILE_MAX_MIB 64

/** Gets a line without the spaces around it, which it may change. */
typedef bool (*line_handler)(char *line, void *data, GError **error);

/**
 * Hands over each line of @path that is neither blank nor a `#` comment. Takes any line ending, a
 * byte order mark and UTF-16. A handler's error gets "PATH:LINE: " put in front.
 */
bool text_file_read(const char *path, line_handler handler, void *data, GError **error);

/** Sets @error to a complaint about what a file or an option says. Returns false. */
bool text_refuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
