/*
 * A session daemon that ustack starts. It is noted in a state folder, so that whichever recording
 * is the last to use it can stop it. Callers hold that folder's lock.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/** Returns when the daemon takes requests. SIGUSR1 and SIGCHLD must be blocked. */
bool daemon_start(const char *state_folder, GError **error);

/** Whether the running daemon is one that ustack started. */
bool daemon_is_ours(const char *state_folder);

/** Ends ustack's daemon with its sessions, or what is left of it. Never touches another. */
void daemon_stop(const char *state_folder);

/** Makes ustack's daemon the user's own, which no recording stops. */
void daemon_hand_over(const char *state_folder);

/** Returns the first error that ustack's daemon printed, for the caller to free, or NULL. */
char *daemon_first_error(const char *state_folder);
