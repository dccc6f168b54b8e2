/* A GArray of things and their values, to be sorted with the largest first. */
#pragma once

#include <glib.h>
#include <stdint.h>

/** Something in a list, by its place in an array, and its value. */
struct __attribute__((packed, aligned(4))) ranked {
	uint32_t index;
	uint64_t value;
};

static inline int ranked_compare(const void *left, const void *right)
{
	const struct ranked *a = left;
	const struct ranked *b = right;

	return (a->value < b->value) - (a->value > b->value);
}

static inline struct ranked *ranked_at(const GArray *list, guint at)
{
	return &g_array_index(list, struct ranked, at);
}

static inline void ranked_add(GArray *list, uint32_t index, uint64_t value)
{
	struct ranked entry = {index, value};

	if (value)
		g_array_append_val(list, entry);
}

static inline uint64_t ranked_sum(const GArray *list, guint first)
{
	uint64_t sum = 0;

	for (guint i = first; i < list->len; i++)
		sum += ranked_at(list, i)->value;
	return sum;
}

/** Sorting is stable, so a list that is in order would stay as it is. */
static inline void ranked_sort(GArray *list)
{
	guint at = 1;

	while (at < list->len && ranked_at(list, at - 1)->value >= ranked_at(list, at)->value)
		at++;
	if (at < list->len)
		g_array_sort(list, ranked_compare);
}
