/* What a recording is asked to do, and how it went. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "analyzer/record/verdict.h"
#include "analyzer/record/watch_list.h"

#define RECORDING_FOREVER UINT64_MAX
#define RECORDING_DEFAULT_LINGER_NS UINT64_C(3000000000)

struct recording_options {
	/** The command, or NULL to attach to @pids, which are pid_t. */
	char *const *argv;
	const GArray *pids;
	/** With @pids: their descendants too. */
	bool children;
	/** The trace's folder. NULL picks a name, unless the trace goes to @relay_url. */
	const char *output;
	const char *relay_url;
	bool per_call;
	bool free_stacks;
	/** Whether to take a census of each process. It needs a folder. */
	bool leaks;
	bool no_block;
	/** 0 records every allocation. */
	uint64_t sample_bytes;
	/** For each CPU. 0 picks a size. */
	uint64_t buffer_bytes;
	/** How much to copy of the binaries that are not the system's. */
	uint64_t keep_bytes;
	/** Patterns of the program's own events. NULL-terminated, or NULL. */
	char *const *events;
	/** The functions to watch, if any, which needs a command. */
	struct watch_list *watches;
	uint64_t duration_ns;
	/** How long to go on recording descendants that outlive the command. */
	uint64_t linger_ns;
	/** Whether `ustack top` reads the trace as it grows, and whether it ruins what it has read.
	 */
	bool is_followed;
	bool is_scratch;
	/** Tells the user of something as it happens. */
	void (*notify)(const char *message);
};

struct recording_summary {
	/** The command's, or 128 plus the signal that killed it. 0 for an attached process. */
	int status;
	/** Ctrl-C ended the command. A shell stops its loop only if ustack then dies of it too. */
	bool died_of_interrupt;
	/** False if an interrupt came before the start: then only @status is set. */
	bool recorded;
	/** The disk or LTTng failed on the way, so the trace is not all that was asked for. */
	bool failed;
	enum verdict verdict;
	/** The trace's folder, or its session's name at the relay daemon. The caller frees it. */
	char *location;
	uint64_t duration_ns;
	/** 0 at a relay daemon. */
	uint64_t trace_bytes;
	uint64_t lost_events;
};
