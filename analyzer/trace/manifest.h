/*
 * What `ustack record` knows about a recording that the events cannot say. It is a key file in the
 * trace's top folder, written before the program starts and again at the end. Hand-made sessions
 * have none.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "analyzer/trace/file_sums.h"

#define MANIFEST_FILE_NAME "ustack-manifest"
#define MANIFEST_VERSION 2
/** Ends the name of a session whose trace gets a manifest, so that the trace shows its loss. */
#define MANIFEST_SESSION_SUFFIX "-with-manifest"
/** The status of a program that was attached to, or whose end was not seen. */
#define MANIFEST_NO_STATUS (-1)

/** The error of a manifest whose version this release does not know. */
#define MANIFEST_VERSION_ERROR g_quark_from_static_string("ustack-manifest-version")

/** How a process ended, as `ustack record` learned by waiting for it. */
struct manifest_end {
	int32_t pid;
	bool is_signal;
	/** The exit status, or the signal's number. */
	int32_t status;
};

struct manifest_problem {
	/** A warning kind. */
	char *kind;
	char *message;
	/** Whether operations may be missing because of it. */
	bool lossy;
};

struct manifest {
	/** Quoted as for a shell, in UTF-8. Untrusted, like all that a trace holds. */
	char *command;
	/** What `ustack record` exited with for the program, or MANIFEST_NO_STATUS. */
	int status;
	/** The program's pid and the inode of the namespace of all pids here, or 0 if unknown. */
	int32_t pid;
	uint64_t pid_ns;
	bool per_call;
	/** The process was running before the recording began, and may have outlived it. */
	bool attached;
	/** It was attached to, and ended before the recording did. */
	bool ended;
	/** LTTng has confirmed that it wrote out every buffer. */
	bool drained;
	/** False while recording, and for ever if `ustack record` was killed. */
	bool finished;
	/** The names given to --probe and to --slow. NULL-terminated, or NULL. */
	char **probes;
	char **slow_calls;
	/** Of struct manifest_problem. Readers make a warning of each. */
	GArray *problems;
	/** Of struct manifest_end: the program's, and those of orphans that a signal ended. */
	GArray *ends;
	/** Of struct file_sum. */
	GArray *files;
};

typedef struct manifest Manifest;

struct manifest *manifest_create(const char *command);
void manifest_destroy(struct manifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Manifest, manifest_destroy)

void manifest_add_problem(struct manifest *manifest, const char *kind, bool lossy,
			  const char *format, ...) G_GNUC_PRINTF(4, 5);

/** Returns NULL if @manifest is NULL, or does not know. The namespace 0 matches any. */
const struct manifest_end *manifest_find_end(const struct manifest *manifest, uint64_t pid_ns,
					     int32_t pid);

/** Whether the user asked for just a period of a process that ran on. @manifest may be NULL. */
static inline bool manifest_leaves_running(const struct manifest *manifest)
{
	return manifest && manifest->attached && !manifest->ended;
}

/** Replaces the manifest of the trace in @folder, all at once. */
bool manifest_save(const struct manifest *manifest, const char *folder, GError **error);

/**
 * Returns the manifest of the trace in @folder, or NULL with @error set: to G_FILE_ERROR_NOENT
 * where it has none. One that is not finished gets the lossy problem "unfinished-recording".
 */
struct manifest *manifest_load(const char *folder, GError **error);

static inline const struct manifest_problem *manifest_problem_at(const struct manifest *manifest,
								 guint index)
{
	return &g_array_index(manifest->problems, struct manifest_problem, index);
}
