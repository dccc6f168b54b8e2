/* The failures of a recording that its callers tell apart. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define RECORD_ERROR g_quark_from_static_string("ustack-record-error")

enum record_error {
	RECORD_ERROR_FAILED,
	/** No session daemon listens. */
	RECORD_ERROR_NO_DAEMON,
	/** A daemon cannot start, or has lost its consumer daemon. Another daemon may do. */
	RECORD_ERROR_BROKEN_DAEMON,
	RECORD_ERROR_TIMEOUT,
	RECORD_ERROR_COMMAND_NOT_FOUND,
	RECORD_ERROR_COMMAND_NOT_RUNNABLE,
};

/** Sets @error and returns false. */
#define record_fail(error, code, ...) (g_set_error(error, RECORD_ERROR, code, __VA_ARGS__), false)

static inline bool record_error_is(const GError *error, enum record_error code)
{
	return g_error_matches(error, RECORD_ERROR, code);
}
