/* Output that appears whole or not at all. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/** Starts zeroed. */
struct output_file {
	FILE *stream;
	char *path;
	/** Where a regular file is written, until it takes its place. */
	char *draft_path;
	/** Whether the file has other names too, which a new file in its place would not. */
	bool is_linked;
};

typedef struct output_file OutputFile;

/** Fails as output_file_open() would, but touches nothing: for before long work. */
bool output_file_check(const char *path, GError **error);

/**
 * A @path of NULL or "-" is standard output. Devices and pipes are written in place, and a name for
 * an open descriptor, such as /dev/stderr, adds to what that has written.
 */
bool output_file_open(struct output_file *file, const char *path, GError **error);

/** Puts what was written in its place, or fails and leaves what was there. */
bool output_file_commit(struct output_file *file, GError **error);

/** Removes the newest draft, for a process that is about to end. Safe in a signal handler. */
void output_file_abandon(void);

/** Drops what was not committed. */
void output_file_deinit(struct output_file *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OutputFile, output_file_deinit)
