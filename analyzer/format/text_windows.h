/* The text report of windows: a table of every line that allocates or frees in them. */
#pragma once

#include "analyzer/report/window_lines.h"

/** Appends a row's first two cells: @line, which is one of @lines, and its function. */
void text_append_window_line(GString *text, const GArray *lines, const struct window_line *line);
