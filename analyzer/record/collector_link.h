/* Starts the collector for a recording with the guest, and talks to it. See analyzer/collector/. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "analyzer/collector/control.h"

struct collector_link {
	/** 0 until it is spawned, and once it has been reaped. */
	pid_t pid;
	int socket;
	/** What it prints. */
	int errors;
	/** For a guest's environment, once it has started. */
	char rings_path[64], door[64];
};

/** Whether `ulimit -f` leaves room for enough rings. It holds for shared memory too. */
bool collector_link_is_possible(void);

/** Runs @path, which registers with the session daemon and waits. Closing it is then a must. */
bool collector_link_spawn(struct collector_link *link, const char *path, GError **error);

/** Once the session runs, and tracks its pid: returns when guests can connect. */
bool collector_link_start(struct collector_link *link, uint64_t token, uint64_t subbuffer_bytes,
			  bool is_blocking, bool is_attached, GError **error);

/** Passes on how a process has ended, as wait() gave it. */
void collector_link_tell_end(const struct collector_link *link, pid_t pid, int status);

/** Returns when all that the rings held is in LTTng's buffers, and whether that is complete. */
bool collector_link_finish(struct collector_link *link, pid_t command,
			   struct control_verdict *verdict, GError **error);

/** After the session has stopped: ends it. Does nothing for a zeroed @link, or a second time. */
void collector_link_close(struct collector_link *link);
