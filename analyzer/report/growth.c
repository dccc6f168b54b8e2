#include "analyzer/report/growth.h"

#define PARTS 8
/* The first part is left to start-up. */
#define FIRST_PART 1
#define MIN_RISES 3
/* A line has levelled off unless it rose into one of this many last parts. */
#define RECENT_PARTS 2

/* A change in what a site or a line holds. */
struct __attribute__((packed, aligned(4))) step {
	uint32_t slice;
	uint64_t bytes;
};

/* The history's changes, sorted by site and then by time. */
struct site_steps {
	uint32_t slice_count;
	struct step *steps;
	/** By site, and one more: where its steps begin. */
	uint32_t *firsts;
};

static const struct history_change *change_at(const struct history_slice *slice, guint at)
{
	return &g_array_index(slice->changes, struct history_change, at);
}

/* A counting sort, which fills each site's stretch from its end. */
static struct site_steps site_steps_sort(const struct site_table *table, uint32_t slice_count)
{
	const struct history_slice *slices = table->ledger->history.slices;
	uint32_t *firsts = g_new0(uint32_t, table->sites->len + 1);

	for (uint32_t slice = 0; slice < slice_count; slice++)
		for (guint i = 0; i < slices[slice].changes->len; i++)
			firsts[table->site_of_cell[change_at(&slices[slice], i)->cell]]++;
	for (guint site = 0; site < table->sites->len; site++)
		firsts[site + 1] += firsts[site];

	struct step *steps = g_new(struct step, firsts[table->sites->len] + 1);

	for (uint32_t slice = slice_count; slice--;) {
		for (guint i = 0; i < slices[slice].changes->len; i++) {
			const struct history_change *change = change_at(&slices[slice], i);

			steps[--firsts[table->site_of_cell[change->cell]]] =
				(struct step){slice, change->bytes};
		}
	}
	return (struct site_steps){slice_count, steps, firsts};
}

/* Finds the least that was held in each part. Floors ignore what comes and goes, and show what
 * stays. */
static void floors_measure(const struct step *step, const struct step *end, uint32_t slice_count,
			   uint64_t floors[PARTS])
{
	uint64_t held = 0;

	for (uint32_t part = 0; part < PARTS; part++) {
		uint32_t first_slice = (part * slice_count + PARTS - 1) / PARTS;
		uint32_t end_slice = ((part + 1) * slice_count + PARTS - 1) / PARTS;

		for (; step < end && step->slice == first_slice; step++)
			held += step->bytes;
		floors[part] = held;
		for (; step < end && step->slice < end_slice; step++) {
			held += step->bytes;
			if (step + 1 == end || step[1].slice != step->slice)
				floors[part] = MIN(floors[part], held);
		}
	}
}

static void site_floors_measure(const struct site_steps *all, uint32_t site, uint64_t floors[PARTS])
{
	floors_measure(all->steps + all->firsts[site], all->steps + all->firsts[site + 1],
		       all->slice_count, floors);
}

static void line_floors_measure(const struct site_table *table, const struct site_steps *all,
				uint32_t first_site, uint64_t floors[PARTS])
{
	struct step sums[HISTORY_MAX_SLICES];

	for (uint32_t slice = 0; slice < all->slice_count; slice++)
		sums[slice] = (struct step){slice, 0};
	for (uint32_t id = first_site; id != ID_NONE; id = site_at(table, id)->next_in_line)
		for (uint32_t at = all->firsts[id]; at < all->firsts[id + 1]; at++)
			sums[all->steps[at].slice].bytes += all->steps[at].bytes;
	floors_measure(sums, sums + all->slice_count, all->slice_count, floors);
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
static struct growth line_judge(const struct site_table *table, const struct site_steps *all,
				uint32_t line, uint64_t *site_bytes)
{
	uint32_t first = line_at(table, line)->first_site;
	struct growth growth = {.line = line, .site = first};
	uint64_t floors[PARTS];

	for (uint32_t id = first; id != ID_NONE; id = site_at(table, id)->next_in_line) {
		if (all->firsts[id + 1] - all->firsts[id] < MIN_RISES)
			continue;
		site_floors_measure(all, id, floors);
		if (floors_rise(floors)) {
			growth.from_bytes += floors[FIRST_PART];
			growth.to_bytes += floors[PARTS - 1];
		}
	}

	bool has_rising_sites = growth.to_bytes > 0;

	if (!has_rising_sites) {
		line_floors_measure(table, all, first, floors);
		if (!floors_rise(floors))
			return growth;
		growth.from_bytes = floors[FIRST_PART];
		growth.to_bytes = floors[PARTS - 1];
	}
	for (uint32_t id = first; id != ID_NONE; id = site_at(table, id)->next_in_line) {
		site_floors_measure(all, id, floors);
		if (has_rising_sites ? floors_rise(floors) : floors[PARTS - 1] > floors[FIRST_PART])
			site_bytes[id] = floors[PARTS - 1] - floors[FIRST_PART];
		if (site_bytes[id] > site_bytes[growth.site])
			growth.site = id;
	}
	return growth;
}

/* The trace goes on after the last process, for as long as the collector takes to tell of it. */
static uint32_t running_slices_count(const struct report *report, const struct history *history)
{
	uint64_t last = 0;

	for (guint i = 0; i < report->processes->len; i++) {
		int64_t end_ns = g_array_index(report->processes, struct report_process, i).end_ns;

		last = MAX(last,
			   ((uint64_t)end_ns - (uint64_t)history->begin_ns) / history->slice_ns);
	}
	return last < history->count ? last + 1 : history->count;
}

struct growths growths_find(const struct report *report)
{
	const struct site_table *table = report_heap(report);
	const struct history *history = &table->ledger->history;
	struct growths found = {g_array_new(FALSE, FALSE, sizeof(struct growth)),
				g_new0(uint64_t, table->sites->len)};
	uint32_t running = running_slices_count(report, history);
	/* The last slices hold the program's shutdown, which says nothing of its running. */
	uint32_t slice_count = running - MIN(running, 1 + running / 32);

	if (slice_count < 2 * PARTS || !table->lines->len)
		return found;

	struct site_steps all = site_steps_sort(table, slice_count);
	double seconds =
		(double)history->slice_ns * slice_count / 1e9 * (PARTS - 1 - FIRST_PART) / PARTS;

	for (uint32_t line = 0; line < table->lines->len; line++) {
		struct growth growth = line_judge(table, &all, line, found.site_bytes);

		if (!growth.to_bytes)
			continue;
		growth.bytes_per_second = (uint64_t)MIN(
			(double)(growth.to_bytes - growth.from_bytes) / seconds, 0x1p63);
		g_array_append_val(found.lines, growth);
	}
	g_free(all.steps);
	g_free(all.firsts);
	g_array_sort(found.lines, growth_compare);
	return found;
}

void growths_deinit(struct growths *growths)
{
	g_array_unref(growths->lines);
	g_free(growths->site_bytes);
}
