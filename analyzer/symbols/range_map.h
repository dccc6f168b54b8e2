/* Finds the narrowest of a set of address ranges, which may nest and overlap, around an address. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct range_entry {
	uint64_t low;
	/** One past the last address. */
	uint64_t high;
	/** The highest `high` of this range and those sorted before it. */
	uint64_t reach;
	uint32_t value;
};

/** All zeros is an empty map. */
struct range_map {
	GArray *ranges;
	bool is_sorted;
};

void range_map_deinit(struct range_map *map);
void range_map_add(struct range_map *map, uint64_t low, uint64_t high, uint32_t value);

/**
 * Returns the narrowest range that holds @address, or NULL. Of equals, that with the highest value.
 * The result is valid until the next range is added.
 */
const struct range_entry *range_map_find(struct range_map *map, uint64_t address);

/** Returns each range that holds @address in turn, and then NULL. @previous is NULL at first. */
const struct range_entry *range_map_next_around(struct range_map *map, uint64_t address,
						const struct range_entry *previous);
