/* Paths from a trace, which need not be this machine's. */
#pragma once

#include <string.h>

/** What follows the last slash of @path, or all of it. */
static inline const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}
