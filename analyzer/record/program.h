/*
 * The recorded command and its descendants. It stays in ustack's process group and terminal, with
 * the descriptors and signal state that ustack was given.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

#include "analyzer/record/signals.h"

struct program {
	pid_t pid;
	bool ended;
	/** Once it has ended: its exit status, or 128 plus the signal that killed it. */
	int status;
	/** That signal, or 0. */
	int fatal_signal;
	/** A signal ended it or an orphan of it, perhaps half way through an event. */
	bool saw_kill;
	/**
	 * Set before the launch. Gets each child that is reaped, orphans too, with wait()'s status.
	 * Returns false for one that is ustack's own.
	 */
	bool (*on_reaped)(pid_t pid, int status, void *data);
	void *data;
	/** Of struct process_entry: the children that ustack had before, such as a daemon. */
	GArray *strangers;
	/** Of struct manifest_end: its own, and those of the first orphans that a signal ended. */
	GArray *ends;
};

bool program_launch(struct program *program, const char *path, char *const *argv,
		    char *const *environment, const struct signals *signals, GError **error);
void program_deinit(struct program *program);

/** Reaps on SIGCHLD. Passes any other signal on, unless the program has had it too. */
void program_handle_signal(struct program *program, const siginfo_t *info);

/** Names the descendants that outlive it, for the caller to free. NULL if there are none. */
char *program_survivors(const struct program *program);
