/*
 * Names and paths from a trace are any bytes. These make them text that cannot steer a terminal:
 * valid UTF-8 stays, while invalid bytes and control characters become \xNN, and marks that reorder
 * or break a line become \uNNNN.
 */
#pragma once

#include <glib.h>

/** Appends @text to @out. Line breaks and tabs are escaped too. */
void printable_append(GString *out, const char *text);

/** Returns printable @text, which the caller frees. */
char *printable_dup(const char *text);

/** Appends a message of several lines, with @indent after each line break. */
void printable_append_lines(GString *out, const char *text, const char *indent);

/** For the command and the plugin: prints "ustack: warning: MESSAGE" on standard error. */
void printable_warn(const char *message);
