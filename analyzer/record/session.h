/*
 * The requests that a recording makes of the session daemon, each with a deadline. None of them
 * touches the current session of the `lttng` command.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "analyzer/record/lttng_buffers.h"

/** How long an event waits for room before it is lost. */
#define SESSION_BLOCKING_MS 3000
/** How often buffers are written out. It bounds what is lost with a daemon that dies. */
#define SESSION_FLUSH_PERIOD_MS 1000
#define SESSION_CHANNEL "ustack"
/** LTTng makes its buffers for the first process that registers, and tells nobody if it cannot. */
#define SESSION_NO_BUFFERS                                                                      \
	"LTTng made no buffers: check the room in /dev/shm, `ulimit -n`, and that lttng-tools " \
	"and liblttng-ust are of one version"

struct session_plan {
	const char *name;
	/** An absolute path, or NULL with @relay_url. */
	const char *folder;
	const char *relay_url;
	bool per_call;
	bool blocking;
	struct lttng_buffers buffers;
	/** How often the description of new events is written out, where LTTng can. */
	unsigned metadata_period_ms;
	/** How often buffers are written out. */
	unsigned flush_period_ms;
	/** The LTTng filter that picks this recording's events of the provider. */
	const char *filter;
	/** The only processes to trace, as they number themselves. */
	const pid_t *only_pids;
	size_t only_pid_count;
	/** Patterns of other events. NULL-terminated, or NULL. */
	char *const *events;
};

/**
 * Decides where later requests go. That is the user's own daemon, in $LTTNG_HOME, unless only
 * root's runs and the user is in the tracing group: LTTng then refuses to start another.
 */
void session_pick_daemon(void);

/** Leaves it to the caller to destroy a session that is only half made. */
bool session_create(const struct session_plan *plan, GError **error);

/** Traces only the plan's @only_pids, so that no other process's provider wakes up. */
bool session_track(const struct session_plan *plan, GError **error);

/**
 * Has the events' descriptions written out now, where no timer does. LTTng writes them when a
 * process leaves the session, so the tracked ones leave and come back. They must still be idle.
 */
bool session_write_metadata(const struct session_plan *plan, GError **error);

/** Waits until the plan's @only_pids have offered the provider's events to the daemon. */
bool session_await_process(const struct session_plan *plan, GError **error);

bool session_start(const char *name, GError **error);

/** Fails if the session or either daemon is gone. A daemon that is only slow passes. */
bool session_check(const char *name, GError **error);

/** Returns when all that the buffers held has been written. */
bool session_stop(const char *name, uint64_t *lost_events, GError **error);

/** Succeeds also if there is no such session. The daemon takes half a second more to finish. */
bool session_destroy(const char *name, GError **error);

/** Also waits for the end. RECORD_ERROR_TIMEOUT means that a buffer cannot be read out. */
bool session_destroy_fully(const char *name, GError **error);

/** Counts the daemon's sessions other than @name. */
bool session_count_others(const char *name, uint64_t *count, GError **error);
