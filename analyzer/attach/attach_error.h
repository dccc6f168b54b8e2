/* The failures of attaching that its callers tell apart. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define ATTACH_ERROR g_quark_from_static_string("ustack-attach-error")

/** Each message goes on from "cannot attach to process N: ". */
enum attach_error {
	ATTACH_ERROR_FAILED,
	/** The same request may work in a moment. */
	ATTACH_ERROR_NOT_NOW,
	/** The process has ended. */
	ATTACH_ERROR_GONE,
};

/** Sets @error and returns false. */
#define attach_fail(error, code, ...) (g_set_error(error, ATTACH_ERROR, code, __VA_ARGS__), false)

static inline bool attach_error_is(const GError *error, enum attach_error code)
{
	return g_error_matches(error, ATTACH_ERROR, code);
}
