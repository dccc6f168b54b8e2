/*
 * Follows one process's modules through LTTng's own statedump, lib and dl events. LTTng reads each
 * object's size and build ID from the disk whenever it walks the loader's list, so a file that was
 * moved, replaced or deleted makes it report loads and unloads that never happened.
 */
#pragma once

#include "analyzer/trace/address_space.h"

enum object_event_type {
	OBJECT_DUMP_START,
	OBJECT_DUMP_ENTRY,
	OBJECT_DUMP_END,
	OBJECT_LIB_LOAD,
	OBJECT_LIB_UNLOAD,
	OBJECT_DL_OPEN,
	OBJECT_DL_CLOSE,
	OBJECT_BUILD_ID,
	OBJECT_DEBUG_LINK,
};

/** A statedump, lib or dl event. What it does not have is 0 or "". Its strings are borrowed. */
struct object_event {
	enum object_event_type type;
	bool is_dl;
	int64_t time_ns;
	uint64_t start;
	uint64_t size;
	const char *path;
	bool has_build_id;
	bool has_debug_link;
	/** NULL if it is empty. */
	const char *build_id;
	const char *debug_link;
	uint32_t debug_link_crc;
};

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

/** Give it dl events only if the trace has no lib events. */
void object_list_take(struct object_list *list, struct address_space *space,
		      struct module_set *modules, const struct object_event *event);

/** Stops waiting for the details of an object that was announced well before @time_ns. */
void object_list_settle(struct object_list *list, struct address_space *space,
			struct module_set *modules, int64_t time_ns);

/** After OBJECT_DUMP_END: whether that dump had nothing in common with the one before. */
bool object_list_was_replaced(const struct object_list *list);
