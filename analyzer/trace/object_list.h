/*
 * Follows one process's modules through LTTng's own statedump, lib and dl events. LTTng reads each
 * object's size and build ID from the disk whenever it walks the loader's list, so a file that was
 * moved, replaced or deleted makes it report loads and unloads that never happened.
 */
#pragma once

#include "analyzer/ctf/event_layout.h"
#include "analyzer/trace/address_space.h"

/** An object whose build ID and debug link, which come in events of their own, may follow. */
struct staged_object {
	struct mapping mapping;
	enum module_kind kind;
	/** NULL if nothing is staged. */
	char *path;
	char *build_id;
	char *debug_link;
	uint32_t debug_link_crc;
	bool awaits_build_id;
	bool awaits_debug_link;
	int64_t since_ns;
};

/** Starts zeroed. */
struct object_list {
	struct staged_object staged;
	/** From a base address to the time until which its next unload is false. */
	GHashTable *false_unloads;
	/** From a base address to how often it is open, where only dl events tell. */
	GHashTable *open_counts;
	bool saw_dlclose;

	bool in_dump;
	uint32_t dumps;
	int64_t dump_start_ns;
	/** How many objects the dump has listed, and how many of those an earlier one had too. */
	uint32_t listed;
	uint32_t confirmed;
};

void object_list_deinit(struct object_list *list);

/** Takes a statedump, lib or dl event. Give it dl events only if the trace has no lib events. */
void object_list_take(struct object_list *list, struct address_space *space,
		      struct module_set *modules, const struct event_view *event);

/** Stops waiting for the details of an object that was announced well before @time_ns. */
void object_list_settle(struct object_list *list, struct address_space *space,
			struct module_set *modules, int64_t time_ns);

/** After EVENT_DUMP_END: whether that dump had nothing in common with the one before. */
bool object_list_was_replaced(const struct object_list *list);
