/* Each piece of evidence that a complete trace needs, taken away in turn. */
#include <signal.h>
#include <string.h>

#include "analyzer/trace/completeness.h"
#include "analyzer/trace/manifest.h"
#include "analyzer/trace/operations.h"
#include "analyzer/trace/spawns.h"
#include "tests/trace/stage.h"

#define assert_verdict(stage, words) g_assert_cmpstr(stage_verdict(stage), ==, words)

#define COMMAND_PID 10

static const struct announcement packed = {.parent_pid = 1};
static const struct announcement per_call = {.form = FORM_PER_CALL, .parent_pid = 1};

static struct stage *recording_create(void)
{
	struct stage *stage = stage_create();

	stage->manifest = manifest_create("program");
	stage->manifest->pid = COMMAND_PID;
	return stage;
}

static void command_end_note(struct stage *stage, bool is_signal, int status)
{
	const struct manifest_end end = {COMMAND_PID, is_signal, status};

	g_array_append_val(stage->manifest->ends, end);
}

/* Starts a process that has one operation. */
static struct process *start(struct stage *stage, int32_t pid, struct announcement announcement)
{
	struct process *process = stage_announce(stage, pid, NULL, announcement);
	struct record record;

	if (announcement.form == FORM_PER_CALL)
		operations_take_call(&stage->state, process_thread(process, pid), FORM_PER_CALL,
				     (struct wire_op){0}, &record);
	else
		STAGE_BATCH(stage, process, pid, 0);
	return process;
}

static struct process *collected_start(struct stage *stage)
{
	return stage_announce(stage, COMMAND_PID, timeline_add_collector(stage->state.timeline),
			      packed);
}

static struct process *run(struct stage *stage, int32_t pid, struct announcement announcement)
{
	struct process *process = start(stage, pid, announcement);

	stage_end(stage, process, WIRE_END_EXIT, 0);
	return process;
}

static void test_whole(void)
{
	g_autoptr(Stage) stage = recording_create();

	run(stage, COMMAND_PID, packed);
	stage_end(stage, start(stage, 11, per_call), WIRE_END_SIGNAL, SIGTERM);
	assert_verdict(stage, "complete");
}

static void test_unannounced(void)
{
	g_autoptr(Stage) stage = stage_create();
	struct process *process = stage_find(stage, 1);

	process->clock.cycles_per_s = NS_PER_S;
	STAGE_BATCH(stage, process, 1, 0);
	stage_end(stage, process, WIRE_END_EXIT, 0);
	assert_verdict(stage, "unseen-beginning");
}

static void test_late_unless_attached(void)
{
	for (int is_attached = 0; is_attached < 2; is_attached++) {
		g_autoptr(Stage) stage = recording_create();

		stage->manifest->attached = is_attached;
		run(stage, COMMAND_PID, (struct announcement){.is_late = true});
		assert_verdict(stage, is_attached ? "complete" : "unseen-beginning");
	}
}

static void test_sample_rate_too_late(void)
{
	g_autoptr(Stage) stage = stage_create();
	struct process *process = stage_find(stage, 1);

	process->clock.cycles_per_s = NS_PER_S;
	STAGE_BATCH(stage, process, 1, 0);
	stage_at(stage, 3000, 3000);
	operations_take_watermark(&stage->state, process, stage->state.now_ns);
	g_assert_cmpstr(stage_advance(stage), ==, "0");
	run(stage, 1, (struct announcement){.sample_bytes = 256});
	assert_verdict(stage, "unseen-beginning");
	g_assert_cmpuint(process->shown.sample_bytes, ==, 0);
}

static void test_no_end(void)
{
	g_autoptr(Stage) stage = stage_create();

	start(stage, 1, packed);
	start(stage, 2, per_call);
	assert_verdict(stage, "unfinished-process unfinished-process");
}

static void test_attached_may_run_on(void)
{
	for (int i = 0; i < 4; i++) {
		g_autoptr(Stage) stage = recording_create();

		stage->manifest->attached = true;
		stage->manifest->ended = i & 1;
		operations_take_watermark(&stage->state,
					  start(stage, COMMAND_PID, i & 2 ? packed : per_call), 0);
		assert_verdict(stage, i & 1 ? "unfinished-process" : "complete");
	}
}

static void test_manifest_tells_of_a_kill(void)
{
	g_autoptr(Stage) stage = recording_create();
	struct process *process = start(stage, COMMAND_PID, per_call);

	stage->manifest->drained = true;
	command_end_note(stage, true, SIGKILL);
	assert_verdict(stage, "unfinished-process");
	g_assert_cmpint(process->shown.end, ==, PROCESS_SIGNALLED);
	g_assert_cmpint(process->shown.end_status, ==, SIGKILL);
}

static void test_raw_exit_needs_drained_buffers(void)
{
	for (int i = 0; i < 4; i++) {
		g_autoptr(Stage) stage = recording_create();

		stage->manifest->drained = i & 1;
		command_end_note(stage, false, 0);
		start(stage, COMMAND_PID, i & 2 ? per_call : packed);
		assert_verdict(stage, i == 3 ? "complete" : "unfinished-process");
	}
}

static void test_collected_ends(void)
{
	static const struct {
		enum wire_end reason;
		enum process_end end;
		const char *verdict;
	} cases[] = {
		{WIRE_END_SIGNAL, PROCESS_SIGNALLED, "complete"},
		{WIRE_END_GONE, PROCESS_VANISHED, "complete"},
		{WIRE_END_DETACHED, PROCESS_UNFINISHED, "unfinished-process"},
		{WIRE_END_EXEC, PROCESS_EXECED, "untraced-program"},
		{WIRE_END_RESUMED, PROCESS_UNFINISHED, "unfinished-process"},
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(Stage) stage = recording_create();
		struct process *process = collected_start(stage);

		stage_end(stage, process, cases[i].reason, SIGKILL);
		assert_verdict(stage, cases[i].verdict);
		g_assert_cmpint(process->shown.end, ==, cases[i].end);
	}
}

static void test_gap_in_batches(void)
{
	g_autoptr(Stage) stage = stage_create();
	struct process *process = start(stage, 1, packed);

	operations_take_batch(&stage->state, process_thread(process, 2), 1,
			      &(struct batch_bytes){0});
	stage_end(stage, process, WIRE_END_EXIT, 0);
	assert_verdict(stage, "events-lost");
	g_assert_true(process->shown.may_lack_operations);
}

static void test_fewer_than_emitted(void)
{
	for (enum event_form form = FORM_PER_CALL; form <= FORM_PACKED; form++) {
		g_autoptr(Stage) stage = stage_create();

		lifetime_end(&stage->state, start(stage, 1, (struct announcement){.form = form}),
			     &(struct ending){.form = form, .emitted = 2});
		assert_verdict(stage, "events-lost");
	}
}

static void test_paused(void)
{
	g_autoptr(Stage) stage = stage_create();

	start(stage, 1, packed);
	run(stage, 1, (struct announcement){.pauses = 1});
	assert_verdict(stage, "events-lost");
}

static void test_notices(void)
{
	for (int is_lossy = 0; is_lossy < 2; is_lossy++) {
		g_autoptr(Stage) stage = stage_create();

		trace_state_notice(&stage->state, run(stage, 1, packed), "unseen-allocator",
				   is_lossy, "");
		assert_verdict(stage, is_lossy ? "unseen-allocator" : "complete");
	}
}

static void test_unreviewed_is_not_whole(void)
{
	g_autoptr(Stage) stage = stage_create();
	g_autoptr(GPtrArray) manifests = g_ptr_array_new();

	run(stage, 1, packed);
	g_assert_false(completeness_decide(&stage->state, manifests));
}

static void test_missing_stacks(void)
{
	g_autoptr(Stage) stage = stage_create();

	run(stage, 1, packed)->tally.ops_without_stack = 1;
	assert_verdict(stage, "missing-stacks");
}

static void test_exec_with_successor(void)
{
	for (int i = 0; i < 4; i++) {
		g_autoptr(Stage) stage = stage_create();
		struct announcement image = i & 1 ? packed : per_call;
		struct process *old = start(stage, 1, image);

		/* An exec by a raw system call is not announced, and strands the last batches. */
		if (i & 2)
			stage_end(stage, old, WIRE_END_EXEC, 0);
		image.instance = 2;
		run(stage, 1, image);
		assert_verdict(stage, i == 1 ? "unfinished-process" : "complete");
		g_assert_cmpint(old->shown.end, ==, PROCESS_EXECED);
	}
}

static void test_manifest_explains_a_vanishing(void)
{
	g_autoptr(Stage) stage = recording_create();
	struct process *process = collected_start(stage);

	command_end_note(stage, false, 3);
	stage_end(stage, process, WIRE_END_GONE, 0);
	assert_verdict(stage, "complete");
	g_assert_cmpint(process->shown.end, ==, PROCESS_EXITED);
}

static void test_general_loss_hits_all(void)
{
	g_autoptr(Stage) stage = stage_create();
	struct process *process = run(stage, 1, packed);

	trace_state_notice(&stage->state, NULL, "disk-full", true, "");
	assert_verdict(stage, "disk-full");
	g_assert_true(process->shown.may_lack_operations);
}

static void test_command_is_absent(void)
{
	g_autoptr(Stage) stage = recording_create();

	run(stage, COMMAND_PID + 1, packed);
	assert_verdict(stage, "untraced-program");
}

/*
 * In @steps, `s` is a spawn of pid 20 and `u` one of an unknown pid, which `S` and `U` take back.
 * `c` is the child 20 and `d` another, `f` is a forked child and `o` an orphan.
 */
static void spawns_check(const char *steps, const char *verdict)
{
	g_autoptr(Stage) stage = recording_create();
	struct process *parent = start(stage, COMMAND_PID, packed);

	for (const char *step = steps; *step; step++) {
		const struct announcement child = {.parent_pid = *step == 'o' ? 1 : COMMAND_PID,
						   .is_forked = *step == 'f'};

		stage_at(stage, 1 + step - steps, 1 + step - steps);
		if (strchr("suSU", *step))
			spawns_take(&stage->state, parent, g_ascii_tolower(*step) == 's' ? 20 : 0,
				    g_ascii_islower(*step) ? "child" : "");
		else
			run(stage, *step == 'c' ? 20 : 30 + (int)(step - steps), child);
	}
	stage_end(stage, parent, WIRE_END_EXIT, 0);
	g_test_message("%s", steps);
	assert_verdict(stage, verdict);
}

static void test_spawns(void)
{
	static const char *const paired[] = {"sc", "cs", "sS",   "ud",   "du",
					     "uU", "uo", "uscd", "ucsd", "dudu"};
	static const char *const unpaired[] = {"s", "sd", "u", "uf", "uud", "usc", "ucs", "csu"};

	for (size_t i = 0; i < G_N_ELEMENTS(paired); i++)
		spawns_check(paired[i], "complete");
	for (size_t i = 0; i < G_N_ELEMENTS(unpaired); i++)
		spawns_check(unpaired[i], "untraced-program");
}

static void test_reused_thread_id(void)
{
	g_autoptr(Stage) stage = stage_create();
	struct process *process = start(stage, 1, packed);
	struct thread *first = process_thread_of_serial(process, 5, 7, 100);

	g_assert_true(process_thread_of_serial(process, 5, 7, 100) == first);
	g_assert_true(process_thread_of_serial(process, 5, 0, 100) == first);
	g_assert_true(process_thread_of_serial(process, 5, 8, 100) != first);
	g_assert_true(process_thread_at(process, 5, 100) != first);
	g_assert_true(process_thread_at(process, 5, 99) == first);
	g_assert_true(process_thread_of_serial(process, 5, 7, 200) == first);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/completeness/whole", test_whole);
	g_test_add_func("/completeness/unannounced", test_unannounced);
	g_test_add_func("/completeness/late-unless-attached", test_late_unless_attached);
	g_test_add_func("/completeness/sample-rate-too-late", test_sample_rate_too_late);
	g_test_add_func("/completeness/no-end", test_no_end);
	g_test_add_func("/completeness/attached-may-run-on", test_attached_may_run_on);
	g_test_add_func("/completeness/manifest-tells-of-a-kill", test_manifest_tells_of_a_kill);
	g_test_add_func("/completeness/raw-exit-needs-drained-buffers",
			test_raw_exit_needs_drained_buffers);
	g_test_add_func("/completeness/collected-ends", test_collected_ends);
	g_test_add_func("/completeness/gap-in-batches", test_gap_in_batches);
	g_test_add_func("/completeness/fewer-than-emitted", test_fewer_than_emitted);
	g_test_add_func("/completeness/paused", test_paused);
	g_test_add_func("/completeness/notices", test_notices);
	g_test_add_func("/completeness/command-is-absent", test_command_is_absent);
	g_test_add_func("/completeness/spawns", test_spawns);
	g_test_add_func("/completeness/reused-thread-id", test_reused_thread_id);
	g_test_add_func("/completeness/unreviewed-is-not-whole", test_unreviewed_is_not_whole);
	g_test_add_func("/completeness/missing-stacks", test_missing_stacks);
	g_test_add_func("/completeness/exec-with-successor", test_exec_with_successor);
	g_test_add_func("/completeness/manifest-explains-a-vanishing",
			test_manifest_explains_a_vanishing);
	g_test_add_func("/completeness/general-loss-hits-all", test_general_loss_hits_all);
	return g_test_run();
}
