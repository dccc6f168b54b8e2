/* A ledger's activity against a plain replay of the same seeded operations. */
#include "analyzer/heap/activity.h"

#include <string.h>

#include "analyzer/base/id_map.h"

#define THREADS 4
#define RUNS 3
/* Each thread has two cells in each run of a test, and two in none. */
#define CELLS (2 * THREADS * (RUNS + 1))
#define STEPS 3000
#define BEGIN_NS 1000003

struct heap_change {
	int64_t time_ns;
	int64_t birth_ns;
	uint32_t cell;
	int64_t bytes;
};

static struct trace_process processes[] = {{.index = 0}, {.index = 1}};
static struct trace_thread threads[THREADS] = {
	{.index = 0, .process = &processes[0]},
	{.index = 1, .process = &processes[0]},
	{.index = 2, .process = &processes[1]},
	{.index = 3, .process = &processes[1]},
};
static const char repeated[] = "repeated";
static struct test_run runs[RUNS] = {{.name = repeated}, {.name = "single"}, {.name = repeated}};

static const struct trace_thread *thread_of(uint32_t cell)
{
	return &threads[cell % THREADS];
}

static uint32_t run_of(uint32_t cell)
{
	return cell / THREADS % (RUNS + 1);
}

static bool track_has(const struct activity_track *track, uint32_t cell)
{
	return (track->process == ID_NONE || track->process == thread_of(cell)->process->index) &&
	       (track->thread == ID_NONE || track->thread == thread_of(cell)->index) &&
	       (!track->test || (run_of(cell) && runs[run_of(cell) - 1].name == track->test));
}

/* Gaps are mostly short, so that slices are full, and now and then long, so that they merge. */
static void changes_play(struct activity *activity, GRand *random, struct heap_change *changes)
{
	g_autoptr(GArray) live = g_array_new(FALSE, FALSE, sizeof(struct heap_change));
	int64_t now_ns = BEGIN_NS;

	for (struct heap_change *change = changes; change < changes + STEPS; change++) {
		now_ns += g_rand_int_range(random, 0, g_rand_int(random) % 200 ? 3000 : 3000000);
		if (live->len && g_rand_boolean(random)) {
			guint at = g_rand_int(random) % live->len;

			*change = g_array_index(live, struct heap_change, at);
			g_array_remove_index_fast(live, at);
			change->time_ns = now_ns;
			change->bytes = -change->bytes;
			activity_change(activity, now_ns, change->cell, change->bytes);
			activity_amend(activity, change->birth_ns, change->cell,
				       ACTIVITY_UNFREED_BYTES, change->bytes);
			continue;
		}
		*change = (struct heap_change){now_ns, now_ns, g_rand_int(random) % CELLS,
					       g_rand_int_range(random, 1, 9)};
		g_array_append_vals(live, change, 1);
		activity_change(activity, now_ns, change->cell, change->bytes);
		activity_acquire(activity, now_ns, change->cell, weight_of(change->bytes, 0));
	}
	activity_finish(activity, now_ns);
}

static void column_add(const struct activity *activity, uint32_t slice, int column, int64_t *sums)
{
	const GArray *items = activity_slice(activity, slice)->columns[column];

	for (guint i = 0; i < items->len; i++)
		sums[g_array_index(items, struct activity_item, i).cell] +=
			g_array_index(items, struct activity_item, i).amount;
}

static bool is_before(const struct activity *activity, int64_t time_ns, uint32_t edge)
{
	return (uint64_t)(time_ns - BEGIN_NS) < activity_edge_ns(activity, edge);
}

static void track_check(const struct activity *activity, const struct activity_track *track,
			const struct heap_change *change)
{
	const struct heap_change *end = change + STEPS;
	int view = (track->test ? VIEW_TEST : 0) + (track->process != ID_NONE) +
		   (track->thread != ID_NONE);
	int64_t held[CELLS] = {0};
	int64_t told_at_end[CELLS] = {0};
	int64_t total = 0;

	for (uint32_t slice = 0; slice < activity_slice_count(activity); slice++) {
		int64_t high = total;
		int64_t at_high[CELLS];
		int64_t told[CELLS];

		memcpy(at_high, held, sizeof(held));
		for (; change < end && is_before(activity, change->time_ns, slice + 1); change++) {
			held[change->cell] += change->bytes;
			total += track_has(track, change->cell) ? change->bytes : 0;
			if (total > high)
				memcpy(at_high, held, sizeof(held));
			high = MAX(high, total);
		}
		column_add(activity, slice, ACTIVITY_CHANGE, told_at_end);
		memcpy(told, told_at_end, sizeof(told));
		column_add(activity, slice, ACTIVITY_EXCESS + view, told);
		for (uint32_t cell = 0; cell < CELLS; cell++)
			if (track_has(track, cell))
				g_assert_cmpint(told[cell], ==, at_high[cell]);
	}
	g_assert_true(change == end);
}

static void unfreed_check(const struct activity *activity, const struct heap_change *changes)
{
	for (uint32_t slice = 0; slice < activity_slice_count(activity); slice++) {
		int64_t told[CELLS] = {0};
		int64_t left[CELLS] = {0};

		column_add(activity, slice, ACTIVITY_UNFREED_BYTES, told);
		for (const struct heap_change *change = changes; change < changes + STEPS; change++)
			if (!is_before(activity, change->birth_ns, slice) &&
			    is_before(activity, change->birth_ns, slice + 1))
				left[change->cell] += change->bytes;
		g_assert_cmpmem(told, sizeof(told), left, sizeof(left));
	}
}

static void test_slices_match_a_replay(void)
{
	g_autoptr(GPtrArray) list = g_ptr_array_new();
	struct tests *tests = &(struct tests){.runs = list};
	g_autofree struct heap_change *changes = g_new(struct heap_change, STEPS);

	for (int run = 0; run < RUNS; run++)
		g_ptr_array_add(list, &runs[run]);
	for (guint32 seed = 1; seed <= 20; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		struct activity *activity = activity_create(&tests, BEGIN_NS);
		const GArray *tracks = activity_tracks(activity);

		for (uint32_t cell = 0; cell < CELLS; cell++)
			activity_add_cell(activity, thread_of(cell), run_of(cell));
		changes_play(activity, random, changes);
		/* All, two processes and the threads: without a test, and in each of two. */
		g_assert_cmpuint(tracks->len, ==, 3 * (1 + 2 + THREADS));
		for (guint i = 0; i < tracks->len; i++)
			track_check(activity, &g_array_index(tracks, struct activity_track, i),
				    changes);
		unfreed_check(activity, changes);
		activity_destroy(activity);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/activity/slices-match-a-replay", test_slices_match_a_replay);
	return g_test_run();
}
