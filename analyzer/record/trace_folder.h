/* The folder that a recording writes. It is new or was empty, so nothing is ever overwritten. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct trace_folder {
	/** As the user would type it. */
	char *name;
	/** Absolute, and free of links. */
	char *path;
	/** The paths of the folders that were made for it, outermost first. */
	GPtrArray *made;
};

/** Takes @name, or with NULL makes one up from @program_name. Deinit either way. */
bool trace_folder_claim(struct trace_folder *folder, const char *name, const char *program_name,
			GError **error);
void trace_folder_deinit(struct trace_folder *folder);

/** Frees the room that was set aside for the last manifest. */
void trace_folder_release_reserve(const struct trace_folder *folder);

/** Takes back all that was written and made. */
void trace_folder_discard(const struct trace_folder *folder);

bool trace_folder_disk_is_full(const struct trace_folder *folder);

/** For a stopped session: whether a write failed part way. LTTng counts no event as lost then. */
bool trace_folder_has_cut_stream(const struct trace_folder *folder);

uint64_t trace_folder_bytes(const struct trace_folder *folder);
