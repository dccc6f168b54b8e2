/*
 * A flat table from 64-bit keys to 32-bit ids other than 0, for the lookups that are made once per
 * frame. It starts zeroed.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct id_slot {
	uint64_t key;
	uint32_t id;
};

struct id_map {
	struct id_slot *slots;
	/** A power of two, and at least twice the count. */
	size_t capacity;
	size_t count;
};

/** Empties @map and frees its memory. It can be used again. */
void id_map_clear(struct id_map *map);

/** @key must not be in @map. */
void id_map_insert(struct id_map *map, uint64_t key, uint32_t id);

/** The slot that holds @key, or else the free one where it belongs. */
static inline struct id_slot *id_map_slot(const struct id_map *map, uint64_t key)
{
	size_t index = ((key ^ key >> 29) * 0x9e3779b97f4a7c15ULL) >> 32;

	for (;; index++) {
		struct id_slot *slot = &map->slots[index & (map->capacity - 1)];

		if (slot->key == key || !slot->id)
			return slot;
	}
}

/** Returns 0 if @key is not in @map. */
static inline uint32_t id_map_find(const struct id_map *map, uint64_t key)
{
	return map->count ? id_map_slot(map, key)->id : 0;
}

/** What stands for "no id" where ids count from 0. */
#define ID_NONE UINT32_MAX

/** For a map whose ids count from 0, which is read only this way. A new @key gets @fresh_id. */
static inline uint32_t id_map_intern(struct id_map *map, uint64_t key, uint32_t fresh_id)
{
	uint32_t known = id_map_find(map, key);

	if (known)
		return known - 1;
	id_map_insert(map, key, fresh_id + 1);
	return fresh_id;
}

static inline uint64_t id_pair(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}
