/* The `ustack record` that top runs as its child, and the folder that it records to. */
#pragma once

#include <glib.h>
#include <signal.h>
#include <stdbool.h>

/** Starts zeroed. */
struct recorder {
	/** 0 unless it is running. */
	pid_t pid;
	/** As wait() gives it, once it has ended. */
	int status;
	char *folder;
	/** A temporary folder around that one, or NULL if the trace is to be kept. */
	char *scratch;
	/** The end of what it and its command have written in place of the terminal, or NULL. */
	GString *output;
	/** Where that comes from, or -1. */
	int output_fd;
};

typedef struct recorder Recorder;

/** Picks the folder: @output, which must be new or empty, or with NULL a temporary one. */
bool recorder_init(struct recorder *recorder, const char *output, GError **error);

/** Removes a temporary folder. Call it only when the child has ended. */
void recorder_deinit(struct recorder *recorder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recorder, recorder_deinit)

/**
 * Runs `ustack record` with @arguments, and with @mask as its blocked signals. With
 * @spares_terminal, neither it nor its command gets a terminal as a standard stream.
 */
bool recorder_start(struct recorder *recorder, char *const *arguments, const sigset_t *mask,
		    bool spares_terminal, GError **error);

/** Reads the output that is waiting, and notes the child's end. */
void recorder_poll(struct recorder *recorder);

/** Returns the last line of the output as printable text, which the caller frees. */
char *recorder_last_line(const struct recorder *recorder);
