#include "analyzer/heap/activity.h"

#include "analyzer/base/id_map.h"
#include "analyzer/heap/block_shards.h"

#define FIRST_SLICE_BITS 14
/* Where very many cells are busy all the time, slices merge early, but leave this many. */
#define MIN_SLICES 32
#define MAX_ITEMS (1U << 22)
#define ITEMS_PER_CELL 8
#define MIN_UNSUMMED_ITEMS 1024

/* The tracks of the cells of one thread in one test. Without a test there are fewer. */
struct track_set {
	uint32_t tracks[VIEW_COUNT];
	uint32_t view_count;
};

struct activity_cell {
	uint32_t owner;
	/** Its place in `entries` plus one, or 0. */
	uint32_t entry;
	/** For adding up by cell. It is 0 between uses. */
	int64_t sum;
};

/* A cell in the open slice. Its excess columns hold the change up to each track's high. */
struct open_cell {
	uint32_t cell;
	int64_t amounts[ACTIVITY_COLUMN_COUNT];
	uint64_t epochs[VIEW_COUNT];
};

struct activity {
	struct tests *const *tests;
	int64_t begin_ns;
	int64_t end_ns;
	/** Slices start on a block's tick, so that its birth tick tells its slice. */
	int64_t origin_ns;
	unsigned slice_bits;
	struct activity_slice slices[ACTIVITY_MAX_SLICES];
	uint32_t count;

	/** The open slice. */
	GArray *entries;
	GArray *highs;

	GArray *cells;
	GArray *owners;
	GArray *tracks;
	struct id_map owner_ids;
	struct id_map track_ids;
	struct id_map test_ids;
};

static struct activity_cell *cell_at(const struct activity *activity, uint32_t cell)
{
	return &g_array_index(activity->cells, struct activity_cell, cell);
}

static const struct track_set *owner_of(const struct activity *activity, uint32_t cell)
{
	return &g_array_index(activity->owners, struct track_set, cell_at(activity, cell)->owner);
}

static struct activity_track *track_at(const struct activity *activity, uint32_t track)
{
	return &g_array_index(activity->tracks, struct activity_track, track);
}

static struct activity_item *item_at(const GArray *items, guint index)
{
	return &g_array_index(items, struct activity_item, index);
}

static struct activity_high *high_at(const GArray *highs, guint index)
{
	return &g_array_index(highs, struct activity_high, index);
}

static void item_append(GArray *items, uint32_t cell, int64_t amount)
{
	struct activity_item item = {cell, amount};

	if (amount)
		g_array_append_val(items, item);
}

/* The sizes in a damaged trace can be anything, so sums wrap around. */
static inline void amount_add(int64_t *sum, uint64_t amount)
{
	*sum = (int64_t)((uint64_t)*sum + amount);
}

struct activity *activity_create(struct tests *const *tests, int64_t begin_ns)
{
	struct activity *activity = g_new0(struct activity, 1);

	activity->tests = tests;
	activity->begin_ns = begin_ns;
	activity->origin_ns = begin_ns & -BLOCK_TICK_NS;
	activity->slice_bits = FIRST_SLICE_BITS;
	activity->entries = g_array_new(FALSE, FALSE, sizeof(struct open_cell));
	activity->highs = g_array_new(FALSE, FALSE, sizeof(struct activity_high));
	activity->cells = g_array_new(FALSE, FALSE, sizeof(struct activity_cell));
	activity->owners = g_array_new(FALSE, FALSE, sizeof(struct track_set));
	activity->tracks = g_array_new(FALSE, FALSE, sizeof(struct activity_track));
	return activity;
}

static void slice_deinit(struct activity_slice *slice)
{
	for (int column = 0; column < ACTIVITY_COLUMN_COUNT; column++)
		g_array_unref(slice->columns[column]);
	g_array_unref(slice->highs);
}

void activity_destroy(struct activity *activity)
{
	for (uint32_t i = 0; i < activity->count; i++)
		slice_deinit(&activity->slices[i]);
	g_array_unref(activity->entries);
	g_array_unref(activity->highs);
	g_array_unref(activity->cells);
	g_array_unref(activity->owners);
	g_array_unref(activity->tracks);
	id_map_clear(&activity->owner_ids);
	id_map_clear(&activity->track_ids);
	id_map_clear(&activity->test_ids);
	g_free(activity);
}

static uint32_t track_intern(struct activity *activity, enum activity_view view,
			     const struct trace_thread *thread, const char *test)
{
	enum activity_view level = view % VIEW_TEST;
	struct activity_track track = {
		.process = level == VIEW_ALL ? ID_NONE : thread->process->index,
		.thread = level == VIEW_THREAD ? thread->index : ID_NONE,
		.test = view >= VIEW_TEST ? test : NULL,
	};
	uint32_t test_id =
		id_map_intern(&activity->test_ids, (uintptr_t)track.test, activity->test_ids.count);
	uint64_t key = id_pair(test_id * VIEW_COUNT + view,
			       level == VIEW_THREAD ? track.thread : track.process);
	uint32_t id = id_map_intern(&activity->track_ids, key, activity->tracks->len);

	if (id == activity->tracks->len)
		g_array_append_val(activity->tracks, track);
	return id;
}

void activity_add_cell(struct activity *activity, const struct trace_thread *thread, uint32_t test)
{
	struct activity_cell cell = {.owner = id_map_intern(&activity->owner_ids,
							    id_pair(thread->index, test),
							    activity->owners->len)};

	g_array_append_val(activity->cells, cell);
	if (cell.owner < activity->owners->len)
		return;

	const struct test_run *run = test ? (*activity->tests)->runs->pdata[test - 1] : NULL;
	struct track_set owner = {.view_count = run ? VIEW_COUNT : VIEW_TEST};

	for (uint32_t view = 0; view < owner.view_count; view++)
		owner.tracks[view] = track_intern(activity, view, thread, run ? run->name : NULL);
	g_array_append_val(activity->owners, owner);
}

/* Leaves one item for each cell whose sum is not 0. */
static void column_sum(struct activity *activity, struct activity_slice *slice, int column)
{
	GArray *items = slice->columns[column];
	guint kept = 0;

	for (guint i = 0; i < items->len; i++)
		amount_add(&cell_at(activity, item_at(items, i)->cell)->sum,
			   item_at(items, i)->amount);
	for (guint i = 0; i < items->len; i++) {
		uint32_t cell = item_at(items, i)->cell;
		int64_t *sum = &cell_at(activity, cell)->sum;

		if (*sum)
			*item_at(items, kept++) = (struct activity_item){cell, *sum};
		*sum = 0;
	}
	g_array_set_size(items, kept);
	slice->summed_lengths[column] = kept;
}

/* Gives @first the higher of each track's highs, and sets @is_later where that is @second's. */
static void highs_merge(struct activity *activity, GArray *first, const GArray *second,
			bool *is_later)
{
	for (guint i = 0; i < first->len; i++)
		track_at(activity, high_at(first, i)->track)->high = i + 1;
	for (guint i = 0; i < second->len; i++) {
		const struct activity_high *high = high_at(second, i);
		uint32_t rival = track_at(activity, high->track)->high;

		is_later[high->track] = !rival || high->bytes > high_at(first, rival - 1)->bytes;
		if (!rival)
			g_array_append_vals(first, high, 1);
		else if (is_later[high->track])
			*high_at(first, rival - 1) = *high;
	}
	for (guint i = 0; i < first->len; i++)
		track_at(activity, high_at(first, i)->track)->high = 0;
}

/* A high in the first slice is further from the end of the two, by the change in the second. */
static GArray *excess_merge(const struct activity *activity, const struct activity_slice pair[2],
			    enum activity_view view, const bool *is_later)
{
	const GArray *sources[] = {pair[0].columns[ACTIVITY_EXCESS + view],
				   pair[1].columns[ACTIVITY_CHANGE],
				   pair[1].columns[ACTIVITY_EXCESS + view]};
	GArray *merged = g_array_new(FALSE, FALSE, sizeof(struct activity_item));

	for (size_t source = 0; source < G_N_ELEMENTS(sources); source++) {
		for (guint i = 0; i < sources[source]->len; i++) {
			const struct activity_item *item = item_at(sources[source], i);
			const struct track_set *owner = owner_of(activity, item->cell);
			uint64_t amount = item->amount;

			if (view < owner->view_count &&
			    is_later[owner->tracks[view]] == (source == 2))
				item_append(merged, item->cell,
					    (int64_t)(source == 1 ? -amount : amount));
		}
	}
	return merged;
}

static struct activity_slice slices_merge(struct activity *activity, struct activity_slice pair[2])
{
	g_autofree bool *is_later = g_new0(bool, activity->tracks->len + 1);
	struct activity_slice merged = {.highs = g_array_ref(pair[0].highs)};

	highs_merge(activity, merged.highs, pair[1].highs, is_later);
	for (int column = 0; column < ACTIVITY_COLUMN_COUNT; column++) {
		const GArray *later = pair[1].columns[column];

		merged.columns[column] =
			column < ACTIVITY_EXCESS
				? g_array_append_vals(g_array_ref(pair[0].columns[column]),
						      later->data, later->len)
				: excess_merge(activity, pair, column - ACTIVITY_EXCESS, is_later);
		column_sum(activity, &merged, column);
	}
	slice_deinit(&pair[0]);
	slice_deinit(&pair[1]);
	return merged;
}

static bool activity_is_full(const struct activity *activity)
{
	size_t items = 0;

	if (activity->count == ACTIVITY_MAX_SLICES)
		return true;
	if (activity->count % 2 || activity->count < 2 * MIN_SLICES)
		return false;
	for (uint32_t i = 0; i < activity->count; i++)
		for (int column = 0; column < ACTIVITY_COLUMN_COUNT; column++)
			items += activity->slices[i].summed_lengths[column];
	return items > MAX_ITEMS + (size_t)ITEMS_PER_CELL * activity->cells->len;
}

static inline void entry_note_high(struct open_cell *entry, enum activity_view view,
				   const struct activity_track *track)
{
	if (entry->epochs[view] != track->epoch) {
		entry->epochs[view] = track->epoch;
		entry->amounts[ACTIVITY_EXCESS + view] = entry->amounts[ACTIVITY_CHANGE];
	}
}

static void slice_close(struct activity *activity)
{
	struct activity_slice *slice = &activity->slices[activity->count++];

	for (int column = 0; column < ACTIVITY_COLUMN_COUNT; column++)
		slice->columns[column] = g_array_new(FALSE, FALSE, sizeof(struct activity_item));
	for (guint i = 0; i < activity->entries->len; i++) {
		struct open_cell *entry = &g_array_index(activity->entries, struct open_cell, i);
		const struct track_set *owner = owner_of(activity, entry->cell);

		for (uint32_t view = 0; view < owner->view_count; view++) {
			entry_note_high(entry, view, track_at(activity, owner->tracks[view]));
			amount_add(&entry->amounts[ACTIVITY_EXCESS + view],
				   -(uint64_t)entry->amounts[ACTIVITY_CHANGE]);
		}
		for (int column = 0; column < ACTIVITY_COLUMN_COUNT; column++)
			item_append(slice->columns[column], entry->cell, entry->amounts[column]);
		cell_at(activity, entry->cell)->entry = 0;
	}
	for (int column = 0; column < ACTIVITY_COLUMN_COUNT; column++)
		slice->summed_lengths[column] = slice->columns[column]->len;
	g_array_set_size(activity->entries, 0);

	slice->highs = activity->highs;
	activity->highs = g_array_new(FALSE, FALSE, sizeof(struct activity_high));
	for (guint i = 0; i < slice->highs->len; i++)
		track_at(activity, high_at(slice->highs, i)->track)->high = 0;
}

static inline uint64_t slice_of(const struct activity *activity, int64_t time_ns)
{
	if (time_ns < activity->origin_ns)
		return 0;
	return ((uint64_t)time_ns - (uint64_t)activity->origin_ns) >> activity->slice_bits;
}

static inline void activity_advance(struct activity *activity, int64_t now_ns)
{
	while (G_UNLIKELY(slice_of(activity, now_ns) > activity->count)) {
		slice_close(activity);
		if (!activity_is_full(activity))
			continue;
		activity->count /= 2;
		activity->slice_bits++;
		for (size_t i = 0; i < activity->count; i++)
			activity->slices[i] = slices_merge(activity, &activity->slices[2 * i]);
	}
}

static uint64_t slice_begin_ns(const struct activity *activity, uint32_t index)
{
	return (uint64_t)activity->origin_ns + ((uint64_t)index << activity->slice_bits);
}

static void entry_open(struct activity *activity, uint32_t cell)
{
	const struct track_set *owner = owner_of(activity, cell);
	struct open_cell entry = {.cell = cell};
	/* Until a track rises, its high is what it held just before the slice. */
	int64_t before_ns = activity->count
				    ? (int64_t)(slice_begin_ns(activity, activity->count) - 1)
				    : activity->begin_ns;

	for (uint32_t view = 0; view < owner->view_count; view++) {
		struct activity_track *track = track_at(activity, owner->tracks[view]);
		struct activity_high high = {owner->tracks[view], track->live_bytes, before_ns};

		if (!track->high)
			track->high = g_array_append_val(activity->highs, high)->len;
		entry.epochs[view] = track->epoch;
	}
	cell_at(activity, cell)->entry = g_array_append_val(activity->entries, entry)->len;
}

static inline struct open_cell *entry_find(struct activity *activity, uint32_t cell)
{
	if (G_UNLIKELY(!cell_at(activity, cell)->entry))
		entry_open(activity, cell);
	return &g_array_index(activity->entries, struct open_cell,
			      cell_at(activity, cell)->entry - 1);
}

void activity_change(struct activity *activity, int64_t now_ns, uint32_t cell, int64_t bytes)
{
	activity_advance(activity, now_ns);

	struct open_cell *entry = entry_find(activity, cell);
	const struct track_set *owner = owner_of(activity, cell);

	for (uint32_t view = 0; view < owner->view_count; view++) {
		struct activity_track *track = track_at(activity, owner->tracks[view]);
		struct activity_high *high = high_at(activity->highs, track->high - 1);

		entry_note_high(entry, view, track);
		track->live_bytes += bytes;
		if (track->live_bytes > high->bytes) {
			high->bytes = track->live_bytes;
			high->time_ns = now_ns;
			track->epoch++;
		}
	}
	amount_add(&entry->amounts[ACTIVITY_CHANGE], bytes);
}

void activity_acquire(struct activity *activity, int64_t now_ns, uint32_t cell,
		      struct weight weight)
{
	activity_advance(activity, now_ns);

	int64_t *amounts = entry_find(activity, cell)->amounts;

	amount_add(&amounts[ACTIVITY_ALLOCATIONS], weight.count);
	amount_add(&amounts[ACTIVITY_BYTES], weight.bytes);
	amount_add(&amounts[ACTIVITY_UNFREED_BLOCKS], weight.count);
	amount_add(&amounts[ACTIVITY_UNFREED_BYTES], weight.bytes);
}

void activity_amend(struct activity *activity, int64_t birth_ns, uint32_t cell,
		    enum activity_column column, int64_t amount)
{
	activity_advance(activity, birth_ns);

	uint64_t index = slice_of(activity, birth_ns);

	if (index >= activity->count) {
		amount_add(&entry_find(activity, cell)->amounts[column], amount);
		return;
	}

	struct activity_slice *slice = &activity->slices[index];

	item_append(slice->columns[column], cell, amount);
	if (slice->columns[column]->len > 2 * slice->summed_lengths[column] + MIN_UNSUMMED_ITEMS)
		column_sum(activity, slice, column);
}

void activity_finish(struct activity *activity, int64_t end_ns)
{
	activity_advance(activity, end_ns);
	slice_close(activity);
	activity->end_ns = end_ns;
	for (uint32_t i = 0; i < activity->count; i++)
		for (int column = 0; column < ACTIVITY_EXCESS; column++)
			column_sum(activity, &activity->slices[i], column);
}

uint32_t activity_slice_count(const struct activity *activity)
{
	return activity->count;
}

const struct activity_slice *activity_slice(const struct activity *activity, uint32_t index)
{
	return &activity->slices[index];
}

uint64_t activity_edge_ns(const struct activity *activity, uint32_t index)
{
	uint64_t edge_ns = index < activity->count ? slice_begin_ns(activity, index)
						   : (uint64_t)activity->end_ns + 1;

	return index ? edge_ns - (uint64_t)activity->begin_ns : 0;
}

const GArray *activity_tracks(const struct activity *activity)
{
	return activity->tracks;
}
