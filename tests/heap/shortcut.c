/* The replay thread and its shortcut against the model's one general way, on the same records. */
#include "analyzer/heap/replay_thread.h"
#include "tests/heap/script.h"

#define STEPS 40000

/* Few addresses, so that frees are missed and reallocs overtaken, and some far or not aligned. */
static uint64_t address_draw(GRand *random)
{
	uint64_t address = UINT64_C(48) * g_rand_int_range(random, 0, 300);

	return g_rand_int_range(random, 0, 10) ? address : address * 100003 + 1;
}

static struct wire_op op_draw(GRand *random, const struct wire_op *last)
{
	struct wire_op op = {.ptr = address_draw(random)};
	int choice = g_rand_int_range(random, 0, 20);

	op.size = g_rand_int(random) >> g_rand_int_range(random, choice % 5 ? 22 : 4, 32);
	if (last->type == WIRE_OP_REALLOC_RELEASE && choice) {
		op.type = WIRE_OP_REALLOC;
		op.other = choice > 2 ? last->ptr : address_draw(random);
	} else if (choice < 8) {
		op = (struct wire_op){.type = WIRE_OP_FREE, .ptr = choice % 2 ? last->ptr : op.ptr};
	} else if (choice < 10) {
		op = (struct wire_op){.type = WIRE_OP_REALLOC_RELEASE, .ptr = op.ptr};
	} else if (choice < 13) {
		op.type = choice == 10 ? WIRE_OP_MEMALIGN : WIRE_OP_CALLOC;
		op.detail = g_rand_int_range(random, 0, 5);
	} else if (choice == 13) {
		op.type = g_rand_int_range(random, 0, WIRE_OP_POOL_FREE + 1);
	}
	return op;
}

static void profiles_compare(const struct profile *a, const struct profile *b)
{
	const struct ledger *left = &a->ledgers[MEMORY_HEAP], *right = &b->ledgers[MEMORY_HEAP];

	g_assert_cmpuint(left->total.temporary, >, 0);
	g_assert_cmpuint(left->cells->len, ==, right->cells->len);
	for (uint32_t cell = 0; cell < left->cells->len; cell++) {
		struct figures ours = ledger_figures(left, cell),
			       theirs = ledger_figures(right, cell);

		g_assert_cmpmem(&ours, sizeof(ours), &theirs, sizeof(theirs));
	}
	g_assert_cmpuint(left->history.count, ==, right->history.count);
	for (uint32_t i = 0; i < left->history.count; i++) {
		g_assert_cmpuint(left->history.slices[i].max_bytes, ==,
				 right->history.slices[i].max_bytes);
		g_assert_cmpuint(left->history.slices[i].end_bytes, ==,
				 right->history.slices[i].end_bytes);
	}
	g_assert_cmpint(left->peak_ns, ==, right->peak_ns);
	g_assert_cmpint(a->end_ns, ==, b->end_ns);
	g_assert_cmpuint(a->missed_frees, ==, b->missed_frees);
	g_assert_cmpuint(a->recorded_allocations, ==, b->recorded_allocations);
	g_assert_cmpmem(&a->sizes, sizeof(a->sizes), &b->sizes, sizeof(b->sizes));
	g_assert_cmpmem(&a->lifetimes, sizeof(a->lifetimes), &b->lifetimes, sizeof(b->lifetimes));
}

static void test_shortcut_changes_no_result(void)
{
	for (guint32 seed = 0; seed < 20; seed++) {
		g_autoptr(GRand) random = g_rand_new_with_seed(seed);
		const struct selection selection = {.from_ns = seed % 5 ? 0 : 1000000,
						    .moment_count = seed % 2,
						    .moments_ns = {1000 * STEPS / 2}};
		g_autoptr(Script) script = script_create(&selection);
		g_autoptr(Model) model = model_create(&selection);
		struct replay_thread *replay = replay_thread_create(model);
		struct wire_op last[SCRIPT_THREADS] = {0};
		int thread = 0;

		script->processes[1].sample_bytes = seed % 3 ? 0 : 4096;
		for (int step = 0; step < STEPS; step++) {
			if (!g_rand_int_range(random, 0, 8))
				thread = g_rand_int_range(random, 0, SCRIPT_THREADS);
			last[thread] = op_draw(random, &last[thread]);

			/* Now and then a process ends, goes on all the same, or turns out to live.
			 */
			const struct record record = {
				.kind = step % 1000 != 500   ? RECORD_OP
					: step % 2000 == 500 ? RECORD_PROCESS_END
							     : RECORD_PROCESS_RESUMED,
				.time_ns = INT64_C(1000) * step,
				.process = script->threads[thread].process,
				.thread = &script->threads[thread],
				.stack = g_rand_int_range(random, 0, 6),
				.op = last[thread],
			};

			model_take(&record, script->model);
			replay_thread_take(replay, &record);
		}
		replay_thread_destroy(replay);
		profiles_compare(model_finish(script->model), model_finish(model));
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/shortcut/changes-no-result", test_shortcut_changes_no_result);
	return g_test_run();
}
