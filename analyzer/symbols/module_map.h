/* Which module is at an address of one process, as its loads and unloads go by. */
#pragma once

#include <glib.h>

#include "analyzer/symbols/module.h"

/** Interns modules, so that equal modules of different processes are one object. */
struct module_set {
	GHashTable *modules;
	GStringChunk *strings;
};

void module_set_init(struct module_set *set);
void module_set_deinit(struct module_set *set);

/** Returns the set's own copy of @module, which lives as long as the set. */
const struct module *module_set_intern(struct module_set *set, const struct module *module);

/** Returns the set's own copy of @text, which may be NULL. */
const char *module_set_keep(struct module_set *set, const char *text);

/** Adds to what module_saved_place() finds. The module and the strings must be the set's own. */
void module_set_save_place(struct module_set *set, const struct location *location,
			   uint64_t address, const struct saved_frame *frames, size_t count);

/** Who told of a mapping, from the least trusted to the most. */
enum mapping_source {
	MAPPING_FROM_DL_EVENT,
	MAPPING_FROM_OBJECT_LIST,
	MAPPING_FROM_PROVIDER,
};

struct mapping {
	const struct module *module;
	/** The run-time addresses from @start up to, but without, @end. */
	uint64_t start;
	uint64_t end;
	/** What to take off a run-time address to get a location's. */
	uint64_t base;
	enum mapping_source source;
	/** When the trace last told of it. */
	int64_t seen_ns;
};

struct module_map {
	/** Of struct mapping, by address. They never overlap. */
	GArray *mappings;
};

void module_map_init(struct module_map *map);
void module_map_deinit(struct module_map *map);

/** Returns the mapping that holds @address, valid until the map changes, or NULL. */
struct mapping *module_map_find(const struct module_map *map, uint64_t address);

/**
 * Puts @mapping in place of those that it overlaps. Returns false and changes nothing if it is
 * empty, or if one of those has a more trusted source.
 */
bool module_map_add(struct module_map *map, const struct mapping *mapping);

/** @mapping is one that module_map_find() returned. */
void module_map_remove(struct module_map *map, const struct mapping *mapping);

/** Removes the mappings last seen before @time_ns, except the provider's. */
void module_map_remove_stale(struct module_map *map, int64_t time_ns);
