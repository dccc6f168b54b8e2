/*
 * A recording's hold on a session daemon, and its session there. Recordings share the daemon of
 * their user, and agree through files in a state folder beside its sockets:
 *
 *   lock        held while one of them sets up or cleans up
 *   ustack-*    named after a session, and locked for as long as its recording lives
 *
 * So the next recording finds the sessions of one that was killed, and the last one stops the
 * daemon if ustack started it.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "analyzer/record/session.h"

#define SHARED_DAEMON_SESSION_PREFIX "ustack-"

struct shared_daemon;

/**
 * Finds or starts a daemon, and creates the session of @plan in it. For users other than root this
 * sets $LTTNG_HOME: to @required_home, or with NULL to the user's home or else a private folder.
 */
struct shared_daemon *shared_daemon_acquire(const struct session_plan *plan,
					    const char *required_home, GError **error);

/** Whether ustack started the daemon. */
bool shared_daemon_is_ours(const struct shared_daemon *daemon);

/** Returns what the daemon has complained of, for the caller to free, or NULL. */
char *shared_daemon_complaint(const struct shared_daemon *daemon);

/** Destroys the session and frees @daemon. What fails here is left to the next recording. */
void shared_daemon_release(struct shared_daemon *daemon);
