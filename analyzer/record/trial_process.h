/*
 * Loads the provider into an idle shell before the program starts, for two reasons.
 *
 * LTTng makes its buffers for the first process that registers, and tells nobody if it cannot.
 * After the trial process, that failure is known before the program has run.
 *
 * A consumer daemon that ustack has not started sleeps for 200 ms when a process ends before the
 * description of its events is written. With @awaits_metadata the trial process stays until it is,
 * so short programs cost no more than long ones.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/** For the session: the trial process waits for one period, and each costs the daemons about 0.3
 * ms. */
#define TRIAL_METADATA_PERIOD_MS 50

/** Primes the started session that writes to @folder. None of the shell's events is recorded. */
bool trial_process_run(const char *provider, const char *folder, bool awaits_metadata,
		       GError **error);
