#include "analyzer/report/growth.h"

#define PARTS 8
/* The first part is left to start-up. */
#define FIRST_PART 1
#define MIN_RISES 3
/* A line has levelled off unless it rose into one of this many last parts. */
#define RECENT_PARTS 2

/* The least that was held in each part. Floors ignore what comes and goes, and show what stays. */
struct floors {
	uint64_t bytes[PARTS];
};

/* Returns the floors of the sites, and after them of the lines. The caller frees them. */
static struct floors *floors_measure(const struct site_table *table, uint32_t slice_count)
{
	size_t count = (size_t)table->sites->len + table->lines->len;
	g_autofree uint64_t *held = g_new0(uint64_t, count);
	struct floors *floors = g_new0(struct floors, count);

	for (uint32_t slice = 0; slice < slice_count; slice++) {
		const GArray *changes = table->ledger->history.slices[slice].changes;
		uint32_t part = slice * PARTS / slice_count;
		bool starts_part = !slice || (slice - 1) * PARTS / slice_count != part;

		for (guint i = 0; i < changes->len; i++) {
			const struct history_change *change =
				&g_array_index(changes, struct history_change, i);
			uint32_t site = table->site_of_cell[change->cell];

			held[site] += change->bytes;
			held[table->sites->len + site_at(table, site)->line] += change->bytes;
		}
		for (size_t i = 0; starts_part && i < count; i++)
			floors[i].bytes[part] = held[i];
		for (guint i = 0; i < changes->len; i++) {
			uint32_t site =
				table->site_of_cell[g_array_index(changes, struct history_change, i)
							    .cell];
			size_t line = table->sites->len + site_at(table, site)->line;

			floors[site].bytes[part] = MIN(floors[site].bytes[part], held[site]);
			floors[line].bytes[part] = MIN(floors[line].bytes[part], held[line]);
		}
	}
	return floors;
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

/* A line that other callers keep busy need not rise as a whole, so its sites are asked first. */
static struct growth line_judge(const struct site_table *table, const struct floors *floors,
				uint32_t line, uint64_t *site_bytes)
{
	const uint64_t *whole = floors[table->sites->len + line].bytes;
	uint32_t first = line_at(table, line)->first_site;
	struct growth growth = {.line = line, .site = first};

	for (uint32_t id = first; id != ID_NONE; id = site_at(table, id)->next_in_line) {
		if (floors_rise(floors[id].bytes)) {
			growth.from_bytes += floors[id].bytes[FIRST_PART];
			growth.to_bytes += floors[id].bytes[PARTS - 1];
		}
	}

	bool has_rising_sites = growth.to_bytes > 0;

	if (!has_rising_sites && !floors_rise(whole))
		return growth;
	if (!has_rising_sites) {
		growth.from_bytes = whole[FIRST_PART];
		growth.to_bytes = whole[PARTS - 1];
	}
	for (uint32_t id = first; id != ID_NONE; id = site_at(table, id)->next_in_line) {
		const uint64_t *own = floors[id].bytes;

		if (has_rising_sites ? floors_rise(own) : own[PARTS - 1] > own[FIRST_PART])
			site_bytes[id] = own[PARTS - 1] - own[FIRST_PART];
		if (site_bytes[id] > site_bytes[growth.site])
			growth.site = id;
	}
	return growth;
}

struct growths growths_find(const struct site_table *table)
{
	const struct history *history = &table->ledger->history;
	struct growths found = {g_array_new(FALSE, FALSE, sizeof(struct growth)),
				g_new0(uint64_t, table->sites->len)};
	/* The last slices hold the program's shutdown, which says nothing of its running. */
	uint32_t slice_count = history->count - MIN(history->count, 1 + history->count / 32);

	if (slice_count < 2 * PARTS || !table->lines->len)
		return found;

	g_autofree struct floors *floors = floors_measure(table, slice_count);
	double seconds =
		(double)history->slice_ns * slice_count / 1e9 * (PARTS - 1 - FIRST_PART) / PARTS;

	for (uint32_t line = 0; line < table->lines->len; line++) {
		struct growth growth = line_judge(table, floors, line, found.site_bytes);

		if (!growth.to_bytes)
			continue;
		growth.bytes_per_second = (uint64_t)MIN(
			(double)(growth.to_bytes - growth.from_bytes) / seconds, 0x1p63);
		g_array_append_val(found.lines, growth);
	}
	g_array_sort(found.lines, growth_compare);
	return found;
}

void growths_deinit(struct growths *growths)
{
	g_array_unref(growths->lines);
	g_free(growths->site_bytes);
}
