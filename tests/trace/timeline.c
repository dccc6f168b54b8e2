/* The order in which operations and records are delivered, and when. */
#include <signal.h>

#include "analyzer/trace/operations.h"
#include "tests/trace/stage.h"

#define assert_delivers(stage, words) g_assert_cmpstr(stage_advance(stage), ==, words)

static struct process *provider_start(struct stage *stage, int32_t pid)
{
	return stage_announce(stage, pid, NULL, (struct announcement){0});
}

static void provider_mark(struct stage *stage, struct process *process, int64_t time_ms)
{
	operations_take_watermark(&stage->state, process, time_ms * NS_PER_MS);
}

static struct watermark *collector_start(struct stage *stage)
{
	struct watermark *collector = timeline_add_collector(stage->state.timeline);

	timeline_mark_collector(stage->state.timeline, collector, 0, 0);
	return collector;
}

static void collector_mark(struct stage *stage, struct watermark *collector, int64_t time_ms)
{
	timeline_mark_collector(stage->state.timeline, collector, time_ms * NS_PER_MS,
				stage->state.now_ns);
}

static void test_slowest_watermark_decides(void)
{
	g_autoptr(Stage) stage = stage_create();
	struct process *one = provider_start(stage, 1);
	struct process *two = provider_start(stage, 2);

	stage_at(stage, 25, 25);
	stage_mark(stage, two, "mark");
	stage_at(stage, 50, 50);
	STAGE_BATCH(stage, one, 1, 10, 30, 45);
	STAGE_BATCH(stage, one, 3, 5, 20);
	provider_mark(stage, one, 40);
	assert_delivers(stage, "");
	STAGE_BATCH(stage, two, 2, 15, 35);
	provider_mark(stage, two, 22);
	assert_delivers(stage, "5 10 15 20");
	provider_mark(stage, two, 50);
	assert_delivers(stage, "mark 30 35");
	g_assert_cmpstr(stage_finish(stage), ==, "45 end gone end gone");
}

static void test_straggler_keeps_time_rising(void)
{
	g_autoptr(Stage) stage = stage_create();
	struct process *process = provider_start(stage, 1);

	stage_at(stage, 50, 50);
	STAGE_BATCH(stage, process, 1, 30);
	provider_mark(stage, process, 40);
	assert_delivers(stage, "30");
	STAGE_BATCH(stage, process, 2, 20);
	assert_delivers(stage, "20");
	g_assert_cmpint(stage->shown_ns, ==, 30 * NS_PER_MS);
}

static void test_silent_process_is_left_behind(void)
{
	g_autoptr(Stage) stage = stage_create();
	struct process *stopped = provider_start(stage, 1);

	stage_at(stage, 20, 20);
	STAGE_BATCH(stage, stopped, 1, 12);
	stage_mark(stage, NULL, "other");
	stage_at(stage, 4000, 4000);
	assert_delivers(stage, "");
	stage_at(stage, 6000, 6000);
	assert_delivers(stage, "other");
	STAGE_BATCH(stage, stopped, 2, 11, 13);
	assert_delivers(stage, "");
	provider_mark(stage, stopped, 6000);
	assert_delivers(stage, "11 12 13");
	g_assert_cmpint(stopped->queue.delay_ns, ==, 9 * NS_PER_MS);
}

static void test_cut_drops_the_rest(void)
{
	g_autoptr(Stage) stage = stage_create();
	struct process *process = provider_start(stage, 1);

	stage_at(stage, 50, 50);
	STAGE_BATCH(stage, process, 1, 10, 30);
	STAGE_BATCH(stage, process, 1, 40);
	timeline_release(stage->state.timeline, process, 20 * NS_PER_MS);
	assert_delivers(stage, "10");
}

static void test_pause_loses_nothing(void)
{
	g_autoptr(Stage) stage = stage_create();
	struct process *process = provider_start(stage, 1);

	stage->pauses = true;
	stage_at(stage, 50, 50);
	STAGE_BATCH(stage, process, 1, 10, 30);
	stage_mark(stage, process, "mark");
	provider_mark(stage, process, 50);
	assert_delivers(stage, "10");
	assert_delivers(stage, "30");
	assert_delivers(stage, "mark");
	assert_delivers(stage, "");
}

static void test_damaged_batch_costs_itself(void)
{
	static const uint8_t nonsense[8] = {0xfc, 0xff};
	g_autoptr(Stage) stage = stage_create();
	struct process *process = provider_start(stage, 1);

	stage_at(stage, 50, 50);
	operations_take_batch(&stage->state, process_thread(process, 1), 0,
			      &(struct batch_bytes){0, 100, nonsense, sizeof(nonsense), false});
	STAGE_BATCH(stage, process, 1, 10);
	stage_end(stage, process, WIRE_END_EXIT, 0);
	assert_delivers(stage, "10 end");
	g_assert_cmpstr(stage_verdict(stage), ==, "damaged-trace");
}

static void test_signal_ends_at_once(void)
{
	g_autoptr(Stage) stage = stage_create();
	struct process *process = provider_start(stage, 1);

	stage_end(stage, process, WIRE_END_SIGNAL, SIGTERM);
	assert_delivers(stage, "end");
	g_assert_cmpint(process->shown.end, ==, PROCESS_SIGNALLED);
	stage_end(stage, process, WIRE_END_RESUMED, 0);
	assert_delivers(stage, "resumed");
	g_assert_cmpint(process->shown.end, ==, PROCESS_RUNNING);
}

static void test_stopped_collector_is_waited_for(void)
{
	g_autoptr(Stage) stage = stage_create();
	struct watermark *collector = collector_start(stage);
	struct process *process = stage_announce(stage, 1, collector, (struct announcement){0});

	stage_at(stage, 60000, 20);
	STAGE_BATCH(stage, process, 1, 10, 30);
	assert_delivers(stage, "");
	stage_mark(stage, process, "mark");
	collector_mark(stage, collector, 100);
	assert_delivers(stage, "10 mark 30");

	stage_at(stage, 60001, 200);
	stage_end(stage, process, WIRE_END_EXIT, 0);
	stage_at(stage, 70000, 70000);
	stage_mark(stage, NULL, "other");
	assert_delivers(stage, "end other");
}

static void test_collected_end_follows_all(void)
{
	g_autoptr(Stage) stage = stage_create();
	struct watermark *collector = collector_start(stage);
	struct process *old = stage_announce(stage, 1, collector, (struct announcement){0});

	stage_at(stage, 100, 22);
	STAGE_BATCH(stage, old, 2, 10, 25);
	stage_mark(stage, old, "mark");
	stage_at(stage, 100, 20);
	stage_end(stage, old, WIRE_END_EXEC, 0);
	stage_at(stage, 100, 21);

	struct process *next =
		stage_announce(stage, 1, collector, (struct announcement){.instance = 2});

	STAGE_BATCH(stage, next, 1, 30);
	collector_mark(stage, collector, 100);
	assert_delivers(stage, "10 mark 25 end gone 30");
}

static void test_held_bytes_are_bounded(void)
{
	g_autoptr(Stage) stage = stage_create();
	struct process *process =
		stage_announce(stage, 1, collector_start(stage), (struct announcement){0});
	/* A message is only counted and handed back. */
	const struct record heavy = {.kind = RECORD_EVENT, .label = "", .message = (void *)stage};
	int added = 0;

	process_thread(process, 2);
	stage_at(stage, 50, 50);
	STAGE_BATCH(stage, process, 1, 10);
	for (; !*stage_advance(stage); added++) {
		g_assert_cmpint(added, <, TIMELINE_MAX_HELD_BYTES / 1024);
		trace_state_add(&stage->state, NULL, heavy);
	}
	g_assert_cmpint(added, >, TIMELINE_MAX_HELD_BYTES / 2048);
	stage_end(stage, process, WIRE_END_EXIT, 0);
	g_assert_cmpstr(stage_verdict(stage), ==, "unordered-operations");
}

enum {
	THREADS = 6,
	MOMENTS = 300
};

/* Each millisecond has an operation or a mark of one thread. Threads are emitted at random. */
static void collected_order_check(guint32 seed)
{
	g_autoptr(Stage) stage = stage_create();
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	g_autoptr(GString) expected = g_string_new(NULL);
	g_autoptr(GString) shown = g_string_new(NULL);
	struct watermark *collector = collector_start(stage);
	int owners[MOMENTS];

	for (int time = 1; time < MOMENTS; time++) {
		owners[time] = g_rand_int_range(random, 0, THREADS);
		g_string_append_printf(expected, " %d", time);
	}
	for (int oldest = 1; oldest < MOMENTS;) {
		int thread = g_rand_int_range(random, 0, THREADS);
		int wanted = g_rand_int_range(random, 0, 5);
		int times[4] = {0};
		int count = 0;

		for (int time = oldest; time < MOMENTS && count < MAX(wanted, 1); time++) {
			if (owners[time] == thread) {
				owners[time] = -1;
				times[count++] = time;
			}
		}
		stage_at(stage, 1000 + 100 * oldest, times[0]);

		struct process *process =
			stage_announce(stage, 1 + thread / 2, collector, (struct announcement){0});
		g_autofree char *name = g_strdup_printf("%d", times[0]);

		if (count && wanted)
			stage_batch(stage, process, thread, times, count);
		else if (count)
			stage_mark(stage, process, name);
		while (oldest < MOMENTS && owners[oldest] < 0)
			oldest++;
		if (oldest == MOMENTS || g_rand_boolean(random))
			collector_mark(stage, collector, oldest);
		if (*stage_advance(stage))
			g_string_append_printf(shown, " %s", stage->shown->str);
	}
	g_assert_cmpstr(shown->str, ==, expected->str);
}

static void test_collected_order(void)
{
	for (guint32 seed = 0; seed < 100; seed++)
		collected_order_check(seed);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/timeline/slowest-watermark-decides", test_slowest_watermark_decides);
	g_test_add_func("/timeline/straggler-keeps-time-rising", test_straggler_keeps_time_rising);
	g_test_add_func("/timeline/silent-process-is-left-behind",
			test_silent_process_is_left_behind);
	g_test_add_func("/timeline/cut-drops-the-rest", test_cut_drops_the_rest);
	g_test_add_func("/timeline/pause-loses-nothing", test_pause_loses_nothing);
	g_test_add_func("/timeline/damaged-batch-costs-itself", test_damaged_batch_costs_itself);
	g_test_add_func("/timeline/signal-ends-at-once", test_signal_ends_at_once);
	g_test_add_func("/timeline/stopped-collector-is-waited-for",
			test_stopped_collector_is_waited_for);
	g_test_add_func("/timeline/collected-end-follows-all", test_collected_end_follows_all);
	g_test_add_func("/timeline/held-bytes-are-bounded", test_held_bytes_are_bounded);
	g_test_add_func("/timeline/collected-order", test_collected_order);
	return g_test_run();
}
