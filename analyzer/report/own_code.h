/* Tells the user's own code from the system's and the toolchain's. */
#pragma once

#include "analyzer/heap/selection.h"
#include "analyzer/symbols/symbolizer.h"

/** An allocation is blamed on the innermost frame of the highest rank in its stack. */
enum frame_rank {
	/** The C and C++ libraries, the loader, and code from system headers. */
	RANK_RUNTIME,
	/** Other code that is not the user's, where it has no name. */
	RANK_NAMELESS,
	/** Any other code that is not the user's. */
	RANK_LIBRARY,
	RANK_OWN,
};

/** @name is the frame's short name, or NULL. With no @own patterns, the defaults apply. */
enum frame_rank own_code_rank(struct pattern_list *own, const struct frame *frame,
			      const char *name);

bool module_is_system(const char *path);

/**
 * Whether @path, a string, is matched by @pattern: a glob for some of its components in a row. One
 * that starts with a slash matches from the root. `libz` and `libz.so` match `libz.so.1`.
 */
bool path_matches(const char *pattern, const void *path);
