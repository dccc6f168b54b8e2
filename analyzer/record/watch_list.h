/* The functions that --probe and --slow name, and where they are in the files that get loaded. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "provider/wire/watch_protocol.h"

struct watched {
	struct watch watch;
	/** The option, such as "--probe", and the FILE in its argument or NULL. */
	const char *option;
	char *file;
	/** Whether it has been found in a loaded file, and whether by its whole name. */
	bool was_found, has_close_fit;
	bool was_file_loaded;
	/** Why the most promising file so far lacks it, or NULL, and how promising that was. */
	char *refusal;
	int refusal_rank;
	/** Why a file that has a function of that very name cannot be watched, or NULL. Borrowed.
	 */
	const char *gap;
	/** From the identity of a file to its struct function_search, or NULL if it is unreadable.
	 */
	GHashTable *searches;
};

struct watch_list {
	guint count;
	struct watched items[CALLS_MAX_WATCHES];
};

/** A file that a process has loaded. */
struct loaded_file {
	uint64_t handle;
	char *path;
	uint64_t inode;
};

/** Gets something that the user should know of what was found. */
typedef void (*watch_warner)(const char *kind, const char *message, void *data);

/** Adds the argument of the option for @kind. @list starts zeroed. */
bool watch_list_add(struct watch_list *list, enum watch_kind kind, const char *argument,
		    GError **error);
void watch_list_deinit(struct watch_list *list);

/**
 * Before the program at @executable runs: fails for a name that is certain to be no use, and
 * otherwise counts the fewest breakpoints that the entries will take.
 */
bool watch_list_check(struct watch_list *list, const char *executable, unsigned *entry_count,
		      GError **error);

/** Finds the entries in @files, an array of struct loaded_file that arrived together. */
void watch_list_find(struct watch_list *list, const GArray *files, struct calls_entries *entries,
		     watch_warner warn, void *data);

/** Returns why @watched has not been found, with candidates, for the caller to free. */
char *watched_explain_absence(const struct watched *watched);
