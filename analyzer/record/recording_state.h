/* What the parts of a recording share. recording.c shows the whole course of one. */
#pragma once

#include "analyzer/record/attachment.h"
#include "analyzer/record/census_desk.h"
#include "analyzer/record/collector_link.h"
#include "analyzer/record/keeper.h"
#include "analyzer/record/preload.h"
#include "analyzer/record/program.h"
#include "analyzer/record/recording_options.h"
#include "analyzer/record/shared_daemon.h"
#include "analyzer/record/trace_folder.h"
#include "analyzer/record/watcher.h"
#include "analyzer/trace/manifest.h"

struct recording {
	const struct recording_options *options;
	struct recording_summary *summary;
	struct signals signals;
	uint64_t token;
	char *session_name;
	/** The guest or the provider. */
	char *library;
	/** NULL unless it is the guest. */
	char *collector_path;
	struct collector_link collector;
	GArray *inherited_files;
	/** The command's file. NULL when attaching. */
	char *executable;
	bool preload_is_harmful;
	struct program program;
	/** Of struct target. NULL with a command. */
	GArray *targets;
	/** NULL unless the guest is in them. */
	struct attachment *attachment;
	/** Unused with a relay daemon. */
	struct trace_folder folder;
	bool has_folder;
	struct manifest *manifest;
	/** NULL unless functions are watched. */
	struct watcher *watcher;
	/** NULL with a relay daemon. */
	struct keeper *keeper;
	/** NULL without --leaks, and once the session has ended. */
	struct census_desk *census;
	/** NULL before the session, and once it has ended. */
	struct shared_daemon *daemon;
	/** Times of g_get_monotonic_time(). */
	int64_t begin;
	int64_t end_deadline;
	int64_t health_deadline;
	bool interrupted;
	/** Ctrl-C has reached ustack at some time. */
	bool had_sigint;
	/** The recording is to end before all that it records has. */
	bool leaves_processes;
};

void recording_tell(const struct recording *recording, const char *format, ...) G_GNUC_PRINTF(2, 3);

/** Tells the user now, and every reader of the trace later, that operations are missing. */
void recording_note_loss(struct recording *recording, const char *kind, const char *message);

/** As that, for a recording that cannot go on. */
void recording_note_failure(struct recording *recording, const char *kind, const char *cause);

/** @ns may be RECORDING_FOREVER. */
int64_t recording_deadline_after(uint64_t ns);

/** What the library in a recorded process is told. */
struct preload_settings recording_settings(const struct recording *recording);
