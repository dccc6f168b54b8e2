/* What windows select, and what nested and unmatched ones mean. */
#include "tests/heap/script.h"

static const char *const helper[] = {"helper*", NULL};
static const struct selection plain = {.begin_event = "begin", .end_event = "end"};

/* Plays @steps on thread 0: brackets are bounds, and `a` allocates one byte. */
static const struct profile *play(struct script *script, const char *steps)
{
	for (const char *at = steps; *at; at++)
		if (*at == 'a')
			script_malloc(script, 0, 10, 16 + at - steps, 1);
		else
			script_event(script, 0, *at == '(' ? "begin" : "end");
	return model_finish(script->model);
}

static void test_nested_and_unmatched(void)
{
	g_autoptr(Script) script = script_create(&plain);
	const struct profile *profile = play(script, "a)a(a(a)a)a(a");

	g_assert_cmpuint(profile->ledgers[MEMORY_HEAP].total.allocations, ==, 4);
	g_assert_cmpuint(profile->windows->count, ==, 2);
	g_assert_cmpuint(profile->windows->nested, ==, 1);
	g_assert_cmpuint(profile->windows->stray_ends, ==, 1);
	g_assert_cmpuint(profile->windows->unclosed, ==, 1);
	g_assert_cmpuint(profile->windows->durations.count, ==, 1);
}

static void test_one_event_as_both_bounds(void)
{
	g_autoptr(Script) script =
		script_create(&(struct selection){.begin_event = "end", .end_event = "end"});
	const struct profile *profile = play(script, "a)a)aa)");

	g_assert_cmpuint(profile->ledgers[MEMORY_HEAP].total.allocations, ==, 3);
	g_assert_cmpuint(profile->windows->durations.count, ==, 2);
}

static void test_skip_spread_and_slowest(void)
{
	struct selection selection = plain;

	selection.skip = 1;
	selection.slowest = 2;

	g_autoptr(Script) script = script_create(&selection);
	const struct windows *windows = play(script, "(aaaaaa)(a)()(aaaa)(aa)(a)")->windows;
	const struct window_spread *spread =
		&g_array_index(windows->groups, struct window_group, 0).allocations;

	g_assert_cmpuint(windows->count, ==, 5);
	g_assert_cmpuint(spread->total, ==, 8);
	g_assert_cmpuint(spread->windows, ==, 4);
	g_assert_cmpuint(spread->max, ==, 4);
	g_assert_cmpint(windows_number(windows, spread->examples[1]), ==, 3);
	g_assert_cmpuint(windows_typical(windows).allocations, ==, 1);
	g_assert_cmpuint(windows->slowest->len, ==, 2);
	g_assert_cmpuint(((struct window *)windows->slowest->pdata[0])->id.index, ==, 3);
	g_assert_cmpuint(((struct window *)windows->slowest->pdata[1])->duration_ns, ==, 3000);
}

static void test_helper_threads_by_their_current_name(void)
{
	struct selection selection = plain;

	selection.also_threads = helper;

	g_autoptr(Script) script = script_create(&selection);

	script_event(script, 0, "begin");
	script_malloc(script, 1, 10, 0x10, 1);
	script->threads[1].name = script->threads[SCRIPT_THREADS_EACH].name = "helper-1";
	script_malloc(script, 1, 10, 0x20, 20);
	script_malloc(script, 1, 10, 0x30, 300);
	script_malloc(script, SCRIPT_THREADS_EACH, 10, 0x40, 4000);
	script_event(script, 0, "end");
	script_malloc(script, 1, 10, 0x50, 50000);
	script_free(script, 2, 0x30);

	const struct figures *total = &model_finish(script->model)->ledgers[MEMORY_HEAP].total;

	g_assert_cmpuint(total->allocated_bytes, ==, 320);
	g_assert_cmpuint(total->peak_bytes, ==, 320);
	g_assert_cmpuint(total->unfreed_bytes, ==, 20);
}

static void switch_play(struct script *script, int from, int to, uint32_t kernel_stack)
{
	script_record(script, from,
		      (struct record){.kind = RECORD_EVENT,
				      .event_name = g_intern_string("sched_switch"),
				      .kernel_stack = kernel_stack,
				      .next_tid = script->threads[to].tid});
}

static void test_wait_lasts_until_the_thread_runs_again(void)
{
	struct selection selection = plain;

	selection.slowest = 1;

	g_autoptr(Script) script = script_create(&selection);

	script_event(script, 0, "begin");
	for (int round = 0; round < 2; round++) {
		switch_play(script, 0, 1, 20);
		switch_play(script, 1, 2, 21);
		switch_play(script, 2, 0, 22);
		script->time_ns += 50000;
	}

	const struct window *window = play(script, ")")->windows->slowest->pdata[0];
	const struct window_wait *wait = &g_array_index(window->waits, struct window_wait, 0);

	g_assert_cmpuint(window->waits->len, ==, 1);
	g_assert_cmpuint(wait->kernel_stack, ==, 20);
	g_assert_cmpuint(wait->count, ==, 2);
	g_assert_cmpuint(wait->time_ns, ==, 4000);
}

static void test_median(void)
{
	struct distribution *values = g_new0(struct distribution, 1);

	distribution_add(values, UINT64_MAX);
	distribution_add(values, 0);
	for (uint64_t i = 1; i <= 10001; i++)
		distribution_add(values, i * 1000);
	g_assert_cmpfloat_with_epsilon(distribution_median(values), 5001000, 50010);
	g_free(values);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/windows/nested-and-unmatched", test_nested_and_unmatched);
	g_test_add_func("/windows/one-event", test_one_event_as_both_bounds);
	g_test_add_func("/windows/skip-spread-slowest", test_skip_spread_and_slowest);
	g_test_add_func("/windows/helper-threads", test_helper_threads_by_their_current_name);
	g_test_add_func("/windows/waits", test_wait_lasts_until_the_thread_runs_again);
	g_test_add_func("/windows/median", test_median);
	return g_test_run();
}
