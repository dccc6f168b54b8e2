/* Under a live view, threads that come and go take no more and more memory. */
#include "analyzer/trace/lifetime.h"
#include "analyzer/trace/operations.h"

#define THREADS 20000
#define LASTING_TID 1
#define RETURNING_TID 2

static void record_skip(G_GNUC_UNUSED const struct record *record, G_GNUC_UNUSED void *data)
{
}

static void batch_send(struct trace_state *state, struct process *process, int32_t tid,
		       uint64_t sequence)
{
	struct thread *thread = process_thread(process, tid);

	operations_take_batch(state, thread, sequence, &(struct batch_bytes){0});
	process_set_show(&state->processes, &process->shown, &thread->shown);
}

static void test_silent_threads_make_way(void)
{
	const struct timeline_hooks hooks = {.op = record_skip, .record = record_skip};
	struct trace_state state = {0};

	trace_state_init(&state, &hooks, false);
	state.now_ns = 0;

	struct process *process = lifetime_find(&state, &(struct process_key){"", 0, LASTING_TID});

	process->life.is_announced = true;
	batch_send(&state, process, RETURNING_TID, 0);
	for (int i = 0; i < THREADS; i++) {
		state.now_ns = i;
		batch_send(&state, process, LASTING_TID, i);
		batch_send(&state, process, 100 + i, 0);
		process_forget_threads(process, i - 100);
	}
	batch_send(&state, process, RETURNING_TID, 1);
	g_assert_cmpuint(state.processes.shown_threads, <, THREADS / 10);
	g_assert_cmpuint(process->tally.missing_batches, ==, 0);

	batch_send(&state, process, LASTING_TID, THREADS + 3);
	g_assert_cmpuint(process->tally.missing_batches, ==, 3);
	trace_state_deinit(&state);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/threads/silent-threads-make-way", test_silent_threads_make_way);
	return g_test_run();
}
