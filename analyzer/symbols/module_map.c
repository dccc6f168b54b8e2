#include "analyzer/symbols/module_map.h"

#include <string.h>

static guint module_hash(const void *key)
{
	const struct module *module = key;

	return g_str_hash(module->path) ^ (module->build_id ? g_str_hash(module->build_id) : 0);
}

static gboolean module_equal(const void *left, const void *right)
{
	const struct module *a = left;
	const struct module *b = right;

	return a->kind == b->kind && !strcmp(a->path, b->path) &&
	       !g_strcmp0(a->build_id, b->build_id) && !g_strcmp0(a->debug_link, b->debug_link) &&
	       a->debug_link_crc == b->debug_link_crc && a->file_bytes == b->file_bytes &&
	       a->file_mtime_ns == b->file_mtime_ns;
}

static void module_destroy(void *item)
{
	struct module *module = item;

	g_clear_pointer(&module->saved_places, g_hash_table_unref);
	g_free(module);
}

void module_set_init(struct module_set *set)
{
	set->modules = g_hash_table_new_full(module_hash, module_equal, module_destroy, NULL);
	set->strings = g_string_chunk_new(4096);
}

void module_set_deinit(struct module_set *set)
{
	g_hash_table_unref(set->modules);
	g_string_chunk_free(set->strings);
}

const char *module_set_keep(struct module_set *set, const char *text)
{
	return text ? g_string_chunk_insert_const(set->strings, text) : NULL;
}

const struct module *module_set_intern(struct module_set *set, const struct module *module)
{
	struct module *copy = g_hash_table_lookup(set->modules, module);

	if (copy)
		return copy;
	copy = g_memdup2(module, sizeof(*module));
	copy->path = module_set_keep(set, module->path);
	copy->build_id = module_set_keep(set, module->build_id);
	copy->debug_link = module_set_keep(set, module->debug_link);
	copy->saved_places = NULL;
	g_hash_table_add(set->modules, copy);
	return copy;
}

void module_set_save_place(struct module_set *set, const struct location *location,
			   uint64_t address, const struct saved_frame *frames, size_t count)
{
	struct module *module = g_hash_table_lookup(set->modules, location->module);
	struct saved_place *place = g_malloc(sizeof(*place) + count * sizeof(*frames));

	place->location = *location;
	place->address = address;
	place->count = count;
	memcpy(place->frames, frames, count * sizeof(*frames));
	if (!module->saved_places)
		module->saved_places =
			g_hash_table_new_full(location_hash, location_equal, g_free, NULL);
	g_hash_table_add(module->saved_places, place);
}

void module_map_init(struct module_map *map)
{
	map->mappings = g_array_new(FALSE, FALSE, sizeof(struct mapping));
}

void module_map_deinit(struct module_map *map)
{
	g_clear_pointer(&map->mappings, g_array_unref);
}

static struct mapping *mapping_at(const struct module_map *map, guint index)
{
	return &g_array_index(map->mappings, struct mapping, index);
}

static guint first_ending_after(const struct module_map *map, uint64_t address)
{
	guint low = 0;
	guint high = map->mappings->len;

	while (low < high) {
		guint middle = low + (high - low) / 2;

		if (mapping_at(map, middle)->end > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

struct mapping *module_map_find(const struct module_map *map, uint64_t address)
{
	guint index = first_ending_after(map, address);

	if (index == map->mappings->len || mapping_at(map, index)->start > address)
		return NULL;
	return mapping_at(map, index);
}

bool module_map_add(struct module_map *map, const struct mapping *mapping)
{
	if (mapping->start >= mapping->end)
		return false;

	guint first = first_ending_after(map, mapping->start);
	guint last = first;

	for (; last < map->mappings->len && mapping_at(map, last)->start < mapping->end; last++)
		if (mapping_at(map, last)->source > mapping->source)
			return false;
	if (last > first)
		g_array_remove_range(map->mappings, first, last - first);
	g_array_insert_vals(map->mappings, first, mapping, 1);
	return true;
}

void module_map_remove(struct module_map *map, const struct mapping *mapping)
{
	g_array_remove_index(map->mappings, mapping - mapping_at(map, 0));
}

void module_map_remove_stale(struct module_map *map, int64_t time_ns)
{
	for (guint i = map->mappings->len; i-- > 0;) {
		const struct mapping *mapping = mapping_at(map, i);

		if (mapping->source != MAPPING_FROM_PROVIDER && mapping->seen_ns < time_ns)
			g_array_remove_index(map->mappings, i);
	}
}
