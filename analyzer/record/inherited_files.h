/*
 * The descriptors that `ustack record` was given, and that are meant for the program. Once that has
 * them, ustack lets go, so that the other end of a pipe sees it close when the program closes it.
 */
#pragma once

#include <glib.h>

/**
 * Call it before opening anything. Returns an array of int. It also keeps ustack's own files off
 * the standard descriptors, which the program still finds closed if they were.
 */
GArray *inherited_files_list(void);

/** Closes all but standard error, where ustack's own messages go. */
void inherited_files_release(const GArray *files);
