/* A flat map from 64-bit keys to 32-bit ids, for look-ups that happen once an operation. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define ID_NONE UINT32_MAX

/** All zeroes is an empty map. */
struct id_index {
	struct id_entry *slots;
	size_t capacity;
	size_t count;
};

void id_index_clear(struct id_index *map);

/** Returns @key's id. A new key gets @fresh_id, which is not ID_NONE. */
uint32_t id_index_intern(struct id_index *map, uint64_t key, uint32_t fresh_id);

static inline uint64_t id_pair(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}
