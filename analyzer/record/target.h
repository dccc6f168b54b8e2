/* The running processes that --pid names. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "analyzer/record/process_table.h"

struct target {
	struct process_entry entry;
	/** Its pid as it sees it, which differs in a container. */
	pid_t inner_pid;
	uint64_t pid_namespace;
	char **argv;
	/** The rest matters only if it was launched with the provider. */
	bool has_provider;
	/** Where it looks for its user's session daemon. */
	char *lttng_home;
	/** Whether it was launched with LTTNG_UST_ALLOW_BLOCKING. */
	bool may_block;
};

/** Returns a struct target for each different process among @pids, which are pid_t. */
GArray *targets_inspect(const GArray *pids, GError **error);

static inline const struct target *target_at(const GArray *targets, guint index)
{
	return &g_array_index(targets, struct target, index);
}

/** Fails unless each has the provider, and they share a session daemon. @error may be NULL. */
bool targets_have_provider(const GArray *targets, GError **error);

/** Returns the LTTng filter that picks their providers' events. */
char *targets_filter(const GArray *targets);

/** Returns "process 1" or "processes 1, 2". */
char *targets_describe(const GArray *targets);

bool targets_run(const GArray *targets);
