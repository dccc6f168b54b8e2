/*
 * Like GLib, this plugin ends the process when memory runs out, which is the only way in which
 * making Babeltrace's objects fails.
 */
#pragma once

#include <glib.h>

static inline void status_require(int status)
{
	if (status)
		g_error("ustack: Babeltrace is out of memory");
}

/** Returns @object, which was not NULL. */
static inline void *object_require(void *object)
{
	status_require(!object);
	return object;
}
