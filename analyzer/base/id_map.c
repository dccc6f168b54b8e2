#include "analyzer/base/id_map.h"

#include <glib.h>

#define FIRST_CAPACITY 64

void id_map_clear(struct id_map *map)
{
	g_free(map->slots);
	*map = (struct id_map){0};
}

static void id_map_grow(struct id_map *map)
{
	struct id_map old = *map;

	map->capacity = MAX(2 * old.capacity, FIRST_CAPACITY);
	map->slots = g_new0(struct id_slot, map->capacity);
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].id)
			*id_map_slot(map, old.slots[i].key) = old.slots[i];
	g_free(old.slots);
}

void id_map_insert(struct id_map *map, uint64_t key, uint32_t id)
{
	if (2 * ++map->count > map->capacity)
		id_map_grow(map);
	*id_map_slot(map, key) = (struct id_slot){key, id};
}
