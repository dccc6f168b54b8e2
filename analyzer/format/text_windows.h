/* The text report of windows: a table of every line that allocates or frees in them. */
#pragma once

#include <stdio.h>

#include "analyzer/report/window_lines.h"

/** What each part of a text about windows needs. */
struct window_text {
	FILE *out;
	const struct report *report;
	const struct windows *windows;
	/** What one window is called, such as "frame". */
	const char *noun;
};

/** Appends a row's first two cells: @line, which is one of @lines, and its function. */
void text_append_window_line(GString *text, const GArray *lines, const struct window_line *line);
