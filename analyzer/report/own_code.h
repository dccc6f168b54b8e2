/* Tells the user's own code from other people's. */
#pragma once

#include "analyzer/heap/selection.h"
#include "analyzer/report/dependencies.h"
#include "analyzer/report/system_code.h"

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

struct own_code {
	/** The user's patterns. With none in @own, the defaults apply. */
	struct pattern_list own;
	struct pattern_list not_own;
	/** NULL under `--blame plain`, which knows the system's code and nothing else. */
	struct dependencies *dependencies;
};

/** Borrows the lists, and takes @dependencies. Each may be NULL. */
void own_code_init(struct own_code *rules, const char *const *own, const char *const *not_own,
		   struct dependencies *dependencies);
void own_code_deinit(struct own_code *rules);

/** @name is the frame's short name, or NULL. */
enum frame_rank own_code_rank(struct own_code *rules, const struct frame *frame, const char *name);

/**
 * Whether @path, a string, is matched by @pattern: a glob for some of its components in a row. One
 * that starts with a slash matches from the root. `libz` and `libz.so` match `libz.so.1`.
 */
bool path_matches(const char *pattern, const void *path);
