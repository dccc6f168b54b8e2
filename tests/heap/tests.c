/* Tests' own figures in the heap model, against a plain count of seeded random scripts. */
#include "tests/heap/script.h"

#define FRAMEWORK_STACK (WIRE_FIRST_STACK + 3)
#define SLOTS 24
#define MAX_RUNS 256

static void mark(struct script *script, int thread, const char *event, const char *label)
{
	script_record(script, thread,
		      (struct record){.kind = RECORD_EVENT,
				      .event_name = g_intern_string(event),
				      .label = g_intern_string(label)});
}

static bool stack_is_tests_own(uint32_t stack, G_GNUC_UNUSED void *data)
{
	return stack != FRAMEWORK_STACK;
}

struct count {
	uint64_t allocations, live_bytes, peak_bytes, unfreed_bytes;
};

/* What the script has done to one process. */
struct books {
	int open_run;
	bool is_in_setup[SCRIPT_THREADS_EACH];
	struct {
		uint64_t size;
		int run;
	} slots[SLOTS];
};

static void block_toggle(struct script *script, GRand *random, int thread, struct books *books,
			 struct count *counts)
{
	int slot = g_rand_int_range(random, 0, SLOTS);
	uint64_t address = 4096 + 16 * slot;
	uint64_t size = books->slots[slot].size;
	int run = books->slots[slot].run;

	if (size) {
		script_free(script, thread, address);
		counts[run].unfreed_bytes -= size;
		counts[run].live_bytes -= run == books->open_run ? size : 0;
		books->slots[slot].size = 0;
		return;
	}

	uint32_t stack = WIRE_FIRST_STACK + g_rand_int_range(random, 0, 4);

	size = books->slots[slot].size = g_rand_int_range(random, 1, 500);
	run = books->slots[slot].run =
		stack == FRAMEWORK_STACK || books->is_in_setup[thread % SCRIPT_THREADS_EACH]
			? 0
			: books->open_run;
	script_malloc(script, thread, stack, address, size);
	counts[run].allocations++;
	counts[run].unfreed_bytes += size;
	counts[run].live_bytes += size;
	counts[run].peak_bytes = MAX(counts[run].peak_bytes, counts[run].live_bytes);
}

static void figures_check(const struct profile *profile, const struct count *counts, guint runs)
{
	const struct ledger *heap = &profile->ledgers[MEMORY_HEAP];

	g_assert_cmpuint(profile->tests->runs->len, ==, runs);
	for (guint number = 1; number <= runs; number++) {
		const struct test_run *run = profile->tests->runs->pdata[number - 1];
		struct figures sum = {0};
		uint64_t peak_bytes = 0;
		uint64_t kept_bytes = 0;

		for (guint cell = 0; cell < heap->cells->len; cell++) {
			if (ledger_owner(heap, cell)->test != number)
				continue;
			ledger_add_to(&sum, heap, cell);
			peak_bytes += tests_share(profile->tests, run, cell).peak_bytes;
			kept_bytes += tests_share(profile->tests, run, cell).live.bytes;
		}
		g_assert_cmpuint(sum.allocations, ==, counts[number].allocations);
		g_assert_cmpuint(sum.unfreed_bytes, ==, counts[number].unfreed_bytes);
		g_assert_cmpuint(run->peak_bytes, ==, counts[number].peak_bytes);
		g_assert_cmpuint(peak_bytes, ==, counts[number].peak_bytes);
		g_assert_cmpuint(kept_bytes, ==, counts[number].live_bytes);
	}
}

static void random_script_check(guint32 seed)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	g_autoptr(Script) script =
		script_create(&(struct selection){.is_tests_own = stack_is_tests_own});
	struct books books[SCRIPT_PROCESSES] = {0};
	/* By the run's number. The first is for what is in no test. */
	struct count counts[MAX_RUNS + 1] = {0};
	int runs = 0;

	for (int step = 0; step < 3000; step++) {
		int thread = g_rand_int_range(random, 0, SCRIPT_THREADS);
		struct books *own = &books[thread / SCRIPT_THREADS_EACH];
		bool *is_in_setup = &own->is_in_setup[thread % SCRIPT_THREADS_EACH];
		int choice = g_rand_int_range(random, 0, 40);

		if (choice == 0 && own->open_run) {
			mark(script, thread, "ustack:test_end", "");
			own->open_run = 0;
		} else if (choice < 8 && !own->open_run && runs < MAX_RUNS) {
			mark(script, thread, "ustack:test_begin", "name");
			own->open_run = ++runs;
			*is_in_setup = false;
		} else if (choice == 8 && own->open_run) {
			mark(script, thread,
			     *is_in_setup ? "ustack:window_end" : "ustack:window_begin",
			     "ustack:setup");
			*is_in_setup = !*is_in_setup;
		} else {
			block_toggle(script, random, thread, own, counts);
		}
	}
	figures_check(model_finish(script->model), counts, runs);
}

static void test_random(void)
{
	for (guint32 seed = 1; seed <= 30; seed++)
		random_script_check(seed);
}

static void test_nesting(void)
{
	g_autoptr(Script) script = script_create(NULL);

	mark(script, 0, "ustack:test_end", "");
	mark(script, 0, "ustack:test_begin", "outer");
	mark(script, 0, "ustack:test_begin", "inner");
	mark(script, 0, "ustack:test_end", "");
	script_malloc(script, 0, WIRE_FIRST_STACK, 4096, 10);
	mark(script, 0, "ustack:test_end", "");
	mark(script, 0, "ustack:test_begin", "open");
	mark(script, 1, "ustack:test_begin", "beside it");

	const struct tests *tests = model_finish(script->model)->tests;
	const struct test_run *outer = tests->runs->pdata[0];

	g_assert_cmpuint(tests->runs->len, ==, 2);
	g_assert_cmpstr(outer->name, ==, "outer");
	g_assert_cmpuint(outer->peak_bytes, ==, 10);
	g_assert_true(outer->has_ended);
	g_assert_false(((const struct test_run *)tests->runs->pdata[1])->has_ended);
	g_assert_cmpuint(tests->overlaps, ==, 1);
}

static void child_check(bool is_started_in_test)
{
	g_autoptr(Script) script = script_create(NULL);

	script->processes[1].parent_pid = script->processes[0].pid;
	mark(script, 0, "ustack:test_begin", "dies");
	if (!is_started_in_test)
		mark(script, 0, "ustack:test_end", "");
	script_malloc(script, SCRIPT_THREADS_EACH, WIRE_FIRST_STACK, 4096, 10);

	const struct tests *tests = model_finish(script->model)->tests;

	g_assert_cmpint(tests_have_started(tests, &script->processes[1]), ==, is_started_in_test);
	g_assert_false(tests_have_started(tests, &script->processes[0]));
	g_assert_cmpuint(((const struct test_run *)tests->runs->pdata[0])->peak_bytes, ==, 0);
}

static void test_children(void)
{
	child_check(true);
	child_check(false);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/tests/random", test_random);
	g_test_add_func("/tests/nesting", test_nesting);
	g_test_add_func("/tests/children", test_children);
	return g_test_run();
}
