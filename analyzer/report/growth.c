#include "analyzer/report/growth.h"

#include <string.h>

#define PARTS 8
/* The first part is left to start-up. */
#define FIRST_PART 1
#define MIN_RISES 3
/* A line has levelled off unless it rose into one of this many last parts. */
#define RECENT_PARTS 2

/*
 * A line's floor in a part of the trace is the least that it held there. Floors ignore what comes
 * and goes, and so show what stays.
 */
static void floors_measure(const struct site_table *table, uint32_t slice_count, uint64_t *floors)
{
	guint line_count = table->lines->len;
	uint64_t *held = g_new0(uint64_t, line_count);

	memset(floors, 0xff, sizeof(*floors) * line_count * PARTS);
	for (uint32_t slice = 0; slice < slice_count; slice++) {
		const GArray *changes = table->ledger->history.slices[slice].changes;
		uint32_t part = slice * PARTS / slice_count;

		for (guint i = 0; i < changes->len; i++) {
			const struct history_change *change =
				&g_array_index(changes, struct history_change, i);

			held[site_at(table, table->site_of_cell[change->cell])->line] +=
				change->bytes;
		}
		for (size_t line = 0; line < line_count; line++)
			floors[line * PARTS + part] = MIN(floors[line * PARTS + part], held[line]);
	}
	g_free(held);
}

static bool floors_rise(const uint64_t floors[PARTS])
{
	int rises = 0;
	int last_rise = 0;

	for (int part = FIRST_PART + 1; part < PARTS; part++) {
		if (floors[part] < floors[part - 1])
			return false;
		if (floors[part] > floors[part - 1]) {
			rises++;
			last_rise = part;
		}
	}
	return rises >= MIN_RISES && last_rise >= PARTS - RECENT_PARTS;
}

static int growth_compare(const void *left, const void *right)
{
	uint64_t a = ((const struct growth *)left)->bytes_per_second;
	uint64_t b = ((const struct growth *)right)->bytes_per_second;

	return (a < b) - (a > b);
}

GArray *growth_find(const struct site_table *table)
{
	const struct history *history = &table->ledger->history;
	GArray *found = g_array_new(FALSE, FALSE, sizeof(struct growth));
	/* The last slices hold the program's shutdown, which says nothing of its running. */
	uint32_t slice_count = history->count - MIN(history->count, 1 + history->count / 32);

	if (slice_count < 2 * PARTS || !table->lines->len)
		return found;

	uint64_t *floors = g_new(uint64_t, (size_t)table->lines->len * PARTS);
	double seconds =
		(double)history->slice_ns * slice_count / 1e9 * (PARTS - 1 - FIRST_PART) / PARTS;

	floors_measure(table, slice_count, floors);
	for (uint32_t line = 0; line < table->lines->len; line++) {
		const uint64_t *own = &floors[(size_t)line * PARTS];
		struct growth growth = {line, own[FIRST_PART], own[PARTS - 1], 0};

		if (!floors_rise(own))
			continue;
		growth.bytes_per_second = (uint64_t)MIN(
			(double)(growth.to_bytes - growth.from_bytes) / seconds, 0x1p63);
		g_array_append_val(found, growth);
	}
	g_array_sort(found, growth_compare);
	g_free(floors);
	return found;
}
