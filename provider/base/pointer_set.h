/* A set of non-zero addresses, outside the program's heap. The caller locks. Zeroed is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pointer_set {
	uint64_t *slots;
	size_t capacity;
	size_t count;
};

static inline uint64_t pointer_hash(uint64_t pointer)
{
	return pointer * 0x9e3779b97f4a7c15ULL;
}

/** Returns false if there is no memory. */
bool pointer_set_add(struct pointer_set *set, uint64_t pointer);
/** Returns whether it was there. */
bool pointer_set_remove(struct pointer_set *set, uint64_t pointer);
void pointer_set_clear(struct pointer_set *set);
