#include "analyzer/symbols/range_map.h"

void range_map_deinit(struct range_map *map)
{
	g_clear_pointer(&map->ranges, g_array_unref);
}

void range_map_add(struct range_map *map, uint64_t low, uint64_t high, uint32_t value)
{
	struct range_entry range = {.low = low, .high = high, .value = value};

	if (low >= high)
		return;
	if (!map->ranges)
		map->ranges = g_array_new(false, false, sizeof(range));
	g_array_append_val(map->ranges, range);
	map->is_sorted = false;
}

static int range_compare(const void *left, const void *right)
{
	const struct range_entry *a = left, *b = right;

	return (a->low > b->low) - (a->low < b->low);
}

static void range_map_sort(struct range_map *map)
{
	uint64_t reach = 0;
	guint in_order = 1;

	while (in_order < map->ranges->len &&
	       range_compare(&g_array_index(map->ranges, struct range_entry, in_order - 1),
			     &g_array_index(map->ranges, struct range_entry, in_order)) <= 0)
		in_order++;
	if (in_order < map->ranges->len)
		g_array_sort(map->ranges, range_compare);
	for (guint i = 0; i < map->ranges->len; i++) {
		struct range_entry *range = &g_array_index(map->ranges, struct range_entry, i);

		reach = MAX(reach, range->high);
		range->reach = reach;
	}
	map->is_sorted = true;
}

/* How many ranges start at or before @address. The map has some. */
static size_t ranges_up_to(struct range_map *map, uint64_t address)
{
	size_t begin = 0, end = map->ranges->len;

	if (!map->is_sorted)
		range_map_sort(map);
	while (begin < end) {
		size_t middle = begin + (end - begin) / 2;

		if (g_array_index(map->ranges, struct range_entry, middle).low <= address)
			begin = middle + 1;
		else
			end = middle;
	}
	return end;
}

const struct range_entry *range_map_next_around(struct range_map *map, uint64_t address,
						const struct range_entry *previous)
{
	if (!map->ranges)
		return NULL;

	const struct range_entry *ranges = &g_array_index(map->ranges, struct range_entry, 0);
	size_t end = previous ? (size_t)(previous - ranges) : ranges_up_to(map, address);

	while (end-- > 0 && ranges[end].reach > address)
		if (ranges[end].high > address)
			return &ranges[end];
	return NULL;
}

const struct range_entry *range_map_find(struct range_map *map, uint64_t address)
{
	if (!map->ranges)
		return NULL;

	const struct range_entry *ranges = &g_array_index(map->ranges, struct range_entry, 0);
	const struct range_entry *best = NULL;
	uint64_t best_width = UINT64_MAX;
	size_t end = ranges_up_to(map, address);

	while (end-- > 0) {
		const struct range_entry *range = &ranges[end];
		uint64_t width = range->high - range->low;

		if (range->reach <= address || address - range->low >= best_width)
			break;
		if (range->high <= address)
			continue;
		if (!best || width < best_width ||
		    (width == best_width && range->value > best->value)) {
			best = range;
			best_width = width;
		}
	}
	return best;
}
