/*
 * Deadlines. liblttng-ctl waits for ever on a daemon that hangs, and its state is global, so it is
 * only ever called in a child process that can be abandoned.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/** Deadlines are times of g_get_monotonic_time(). */
#define DEADLINE_NEVER INT64_MAX

static inline int64_t deadline_in(int64_t ms)
{
	return g_get_monotonic_time() + ms * 1000;
}

/** For polling loops: sleeps a millisecond, or returns false if @deadline has passed. */
bool deadline_nap(int64_t deadline);

/** Waits for @fd to be readable or closed. */
bool deadline_wait_readable(int64_t deadline, int fd);

/** Runs in the child: only @result and @error, a RECORD_ERROR, come back. */
typedef bool (*deadline_work)(const void *input, uint64_t *result, GError **error);

/** Fails as @work does, or with RECORD_ERROR_TIMEOUT. @result may be NULL. */
bool deadline_run(deadline_work work, const void *input, int timeout_ms, uint64_t *result,
		  GError **error);
