/* A running process to attach to, which was launched with the provider dormant. */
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
	/** Where it looks for its user's session daemon. */
	char *lttng_home;
	/** Whether it was launched with LTTNG_UST_ALLOW_BLOCKING. */
	bool may_block;
};

/** Fails if @pid cannot be traced. @provider is named in the advice. Deinit either way. */
bool target_inspect(struct target *target, pid_t pid, const char *provider, GError **error);
void target_deinit(struct target *target);

bool target_runs(const struct target *target);
