#include "analyzer/heap/tests.h"

#include <string.h>

#define BEGIN_EVENT "ustack:test_begin"
#define END_EVENT "ustack:test_end"
/* The window that ustack_setup_begin() marks. */
#define SETUP_LABEL "ustack:setup"
#define MAX_NAMES 16

struct test_process {
	/** The thread that began the open test, and how many begins are open. */
	const struct trace_thread *owner;
	uint32_t depth;
	/** NULL if no test is open, or the open one is not selected. */
	struct test_run *run;
	bool is_known;
	bool is_started_by_test;
	bool has_tests;
};

bool record_begins_test(const struct record *record)
{
	return record->kind == RECORD_EVENT && !g_strcmp0(record->event_name, BEGIN_EVENT);
}

struct tests *tests_create(struct selector *selector)
{
	struct tests *tests = g_new(struct tests, 1);

	*tests = (struct tests){
		.runs = g_ptr_array_new_with_free_func(g_free),
		.names = g_ptr_array_new(),
		.selector = selector,
		.processes = g_array_new(FALSE, TRUE, sizeof(struct test_process)),
		.parents = g_ptr_array_new(),
		.setup_depths = g_array_new(FALSE, TRUE, sizeof(uint32_t)),
		.shares = g_array_new(FALSE, TRUE, sizeof(struct test_share)),
		.verdicts = g_byte_array_new(),
	};
	return tests;
}

void tests_destroy(struct tests *tests)
{
	g_ptr_array_unref(tests->runs);
	g_ptr_array_unref(tests->names);
	g_array_unref(tests->processes);
	g_ptr_array_unref(tests->parents);
	g_array_unref(tests->setup_depths);
	g_array_unref(tests->shares);
	g_byte_array_unref(tests->verdicts);
	g_free(tests);
}

/* @array clears its new elements. */
static void *element_at(GArray *array, guint index)
{
	if (G_UNLIKELY(index >= array->len))
		g_array_set_size(array, index + 1);
	return array->data + (size_t)index * g_array_get_element_size(array);
}

static bool parents_have(const struct tests *tests, const struct trace_process *child)
{
	for (guint i = 0; i < tests->parents->len; i++) {
		const struct trace_process *parent = tests->parents->pdata[i];

		if (parent->pid == child->parent_pid && !g_strcmp0(parent->host, child->host))
			return true;
	}
	return false;
}

static struct test_process *process_find(struct tests *tests, const struct trace_process *process)
{
	struct test_process *state = element_at(tests->processes, process->index);

	if (G_UNLIKELY(!state->is_known)) {
		state->is_known = true;
		state->is_started_by_test = parents_have(tests, process);
		if (state->is_started_by_test)
			g_ptr_array_add(tests->parents, (void *)process);
	}
	return state;
}

static bool name_matches(const char *pattern, const void *name)
{
	g_autofree char *valid_pattern = g_utf8_make_valid(pattern, -1);
	g_autofree char *valid_name = g_utf8_make_valid(name, -1);

	return g_pattern_match_simple(valid_pattern, valid_name);
}

static void test_begin(struct tests *tests, struct test_process *state, const struct record *record,
		       bool is_process_selected)
{
	struct pattern_list *wanted = &tests->selector->tests;
	const char *name = record->label ?: "";

	if (state->depth++) {
		tests->overlaps += is_process_selected && state->owner != record->thread;
		return;
	}
	state->owner = record->thread;
	state->has_tests = true;
	g_ptr_array_add(tests->parents, record->process);
	/* A longjmp out of set-up would otherwise hide all later tests. */
	*(uint32_t *)element_at(tests->setup_depths, record->thread->index) = 0;
	if (!is_process_selected)
		return;
	if (tests->names->len < MAX_NAMES)
		g_ptr_array_add(tests->names, (void *)name);
	if (wanted->count && !pattern_list_match(wanted, name_matches, name))
		return;
	state->run = g_new(struct test_run, 1);
	*state->run = (struct test_run){name, record->process, .number = tests->runs->len + 1};
	g_ptr_array_add(tests->runs, state->run);
}

static void test_end(struct tests *tests, struct test_process *state, const struct record *record)
{
	if (!state->depth || --state->depth)
		return;
	if (state->run)
		state->run->has_ended = true;
	state->run = NULL;
	g_ptr_array_remove_fast(tests->parents, record->process);
}

static void setup_mark_take(struct tests *tests, const struct record *record)
{
	uint32_t *depth = element_at(tests->setup_depths, record->thread->index);

	if (!strcmp(record->event_name, "ustack:window_begin"))
		(*depth)++;
	else if (!strcmp(record->event_name, "ustack:window_end") && *depth)
		(*depth)--;
}

void tests_take(struct tests *tests, const struct record *record, bool is_process_selected)
{
	struct test_process *state = process_find(tests, record->process);

	if (record->kind == RECORD_PROCESS_GONE)
		while (g_ptr_array_remove_fast(tests->parents, record->process))
			continue;
	if (record->kind != RECORD_EVENT || !record->thread || !record->event_name)
		return;
	if (record_begins_test(record))
		test_begin(tests, state, record, is_process_selected);
	else if (!strcmp(record->event_name, END_EVENT))
		test_end(tests, state, record);
	else if (!g_strcmp0(record->label, SETUP_LABEL))
		setup_mark_take(tests, record);
}

static bool stack_is_tests_own(struct tests *tests, uint32_t stack)
{
	const struct selection *selection = &tests->selector->selection;
	GByteArray *verdicts = tests->verdicts;
	guint known = verdicts->len;

	if (!selection->is_tests_own)
		return true;
	if (stack >= known) {
		g_byte_array_set_size(verdicts, stack + 1);
		memset(verdicts->data + known, 0, verdicts->len - known);
	}
	if (!verdicts->data[stack])
		verdicts->data[stack] =
			1 + selection->is_tests_own(stack, selection->classify_data);
	return verdicts->data[stack] > 1;
}

struct test_run *tests_find(struct tests *tests, const struct record *record)
{
	struct test_run *run = process_find(tests, record->process)->run;

	if (!run || *(uint32_t *)element_at(tests->setup_depths, record->thread->index))
		return NULL;
	return stack_is_tests_own(tests, record->stack) ? run : NULL;
}

/* As in the ledger, a new peak starts an epoch, and a share notes what it held when next changed.
 */
static void share_note_peak(struct test_share *share, const struct test_run *run)
{
	if (share->peak_epoch != run->peak_epoch) {
		share->peak_epoch = run->peak_epoch;
		share->peak_bytes = share->live.bytes;
	}
}

void tests_acquire(struct tests *tests, struct test_run *run, uint32_t cell,
		   const struct trace_thread *thread, struct weight weight)
{
	struct test_share *share = element_at(tests->shares, cell);

	run->has_threads |= run->allocator && run->allocator != thread;
	run->allocator = thread;
	share_note_peak(share, run);
	share->live.count += weight.count;
	share->live.bytes += weight.bytes;
	run->live_bytes += weight.bytes;
	if (run->live_bytes > run->peak_bytes) {
		run->peak_bytes = run->live_bytes;
		run->peak_epoch++;
	}
}

void tests_release(struct tests *tests, uint32_t number, uint32_t cell, struct weight weight)
{
	struct test_run *run = tests->runs->pdata[number - 1];
	struct test_share *share = element_at(tests->shares, cell);

	if (run->has_ended)
		return;
	share_note_peak(share, run);
	share->live.count -= weight.count;
	share->live.bytes -= weight.bytes;
	run->live_bytes -= weight.bytes;
}

struct test_share tests_share(const struct tests *tests, const struct test_run *run, uint32_t cell)
{
	struct test_share share = g_array_index(tests->shares, struct test_share, cell);

	share_note_peak(&share, run);
	return share;
}

bool tests_have_started(const struct tests *tests, const struct trace_process *process)
{
	if (!tests || process->index >= tests->processes->len)
		return false;

	const struct test_process *state =
		&g_array_index(tests->processes, struct test_process, process->index);

	return state->is_started_by_test && !state->has_tests;
}
