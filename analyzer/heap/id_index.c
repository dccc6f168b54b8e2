#include "analyzer/heap/id_index.h"

#include <glib.h>

struct __attribute__((packed, aligned(4))) id_entry {
	uint64_t key;
	/** 0 in an empty slot. */
	uint32_t id_plus_one;
};

static inline struct id_entry *slot_find(const struct id_index *map, uint64_t key)
{
	size_t at = ((key ^ (key >> 29)) * UINT64_C(0x9e3779b97f4a7c15)) >> 32;

	for (;; at++) {
		struct id_entry *slot = &map->slots[at & (map->capacity - 1)];

		if (!slot->id_plus_one || slot->key == key)
			return slot;
	}
}

static void map_grow(struct id_index *map)
{
	struct id_index old = *map;

	map->capacity = MAX(64, old.capacity * 2);
	map->slots = g_new0(struct id_entry, map->capacity);
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].id_plus_one)
			*slot_find(map, old.slots[i].key) = old.slots[i];
	g_free(old.slots);
}

uint32_t id_index_intern(struct id_index *map, uint64_t key, uint32_t fresh_id)
{
	if (G_UNLIKELY(map->count * 3 >= map->capacity * 2))
		map_grow(map);

	struct id_entry *slot = slot_find(map, key);

	if (!slot->id_plus_one) {
		*slot = (struct id_entry){key, fresh_id + 1};
		map->count++;
	}
	return slot->id_plus_one - 1;
}

void id_index_clear(struct id_index *map)
{
	g_free(map->slots);
	*map = (struct id_index){0};
}
