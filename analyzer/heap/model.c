#include "analyzer/heap/model.h"

#include "analyzer/heap/model_operations.h"
#include "analyzer/heap/moment.h"
#include "analyzer/heap/pinning.h"
#include "analyzer/heap/plain_operations.h"

static void process_state_destroy(void *item)
{
	struct process_state *process = item;

	if (!process)
		return;
	block_table_clear(&process->blocks);
	pools_clear(&process->pools);
	g_clear_pointer(&process->census, census_book_destroy);
	mappings_clear(&process->mappings);
	residence_clear(&process->residence);
	g_free(process);
}

struct model *model_create(const struct selection *selection)
{
	struct model *model = g_new0(struct model, 1);
	struct profile *profile = &model->profile;

	for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++)
		ledger_init(&profile->ledgers[kind]);
	profile->processes = g_ptr_array_new();
	leak_findings_init(&profile->leaks);
	profile->process_profiles = g_array_new(FALSE, TRUE, sizeof(struct process_profile));
	profile->earlier_holdings = g_array_new(FALSE, FALSE, sizeof(struct weight));
	selector_init(&profile->selector, selection);
	if (selection->begin_event)
		profile->windows = windows_create(&profile->selector);
	if (selection->tests)
		profile->tests = tests_create(&profile->selector);
	model->is_blind = selection_is_blind(selection);
	model->threads = g_array_new(FALSE, TRUE, sizeof(struct model_thread));
	model->processes = g_ptr_array_new_with_free_func(process_state_destroy);
	return model;
}

void model_destroy(struct model *model)
{
	struct profile *profile = &model->profile;

	for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++)
		ledger_deinit(&profile->ledgers[kind]);
	g_ptr_array_unref(profile->processes);
	leak_findings_deinit(&profile->leaks);
	census_shelf_deinit(&model->shelf);
	g_array_unref(profile->process_profiles);
	g_array_unref(profile->earlier_holdings);
	g_clear_pointer(&profile->windows, windows_destroy);
	g_clear_pointer(&profile->tests, tests_destroy);
	selector_deinit(&profile->selector);
	g_array_unref(model->threads);
	g_ptr_array_unref(model->processes);
	g_free(model);
}

void model_set_namer(struct model *model, const struct census_namer *namer)
{
	census_shelf_init(&model->shelf, namer, &model->profile.ledgers[MEMORY_HEAP],
			  &model->profile.leaks);
}

static void ledgers_advance(struct profile *profile, int64_t time_ns)
{
	for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++)
		ledger_advance(&profile->ledgers[kind], time_ns);
}

static struct process_profile *process_profile_of(const struct model *model,
						  const struct trace_process *process)
{
	return &g_array_index(model->profile.process_profiles, struct process_profile,
			      process->index);
}

static uint64_t process_mapped_bytes(const struct profile *profile,
				     const struct trace_process *process)
{
	uint64_t bytes = 0;

	for (int kind = MEMORY_FIRST_MAPPED; kind < MEMORY_KIND_COUNT; kind++)
		bytes += ledger_process_live(&profile->ledgers[kind], process);
	return bytes;
}

/* Splits the last reading of @process's resident memory, and finds who pins its free heap. */
static void resident_explain(struct model *model, const struct trace_process *process,
			     bool has_blocks)
{
	const struct process_state *state = model->processes->pdata[process->index];
	struct ledger *heap = &model->profile.ledgers[MEMORY_HEAP];
	struct resident_parts *parts = &process_profile_of(model, process)->resident;

	*parts = residence_split(&state->residence, ledger_process_live(heap, process),
				 process_mapped_bytes(&model->profile, process));
	if (has_blocks)
		pinning_assign(heap, &state->blocks, &state->residence.pages, parts);
}

static void resident_set(struct model *model, const struct trace_process *process, uint64_t bytes)
{
	struct process_state *state = model->processes->pdata[process->index];
	uint64_t *peak = &process_profile_of(model, process)->resident_peak_bytes;

	if (!state)
		return;
	if (bytes)
		residence_measure(&state->residence, bytes,
				  process_mapped_bytes(&model->profile, process));
	model->resident_bytes += bytes - state->resident_bytes;
	state->resident_bytes = bytes;
	*peak = MAX(*peak, bytes);
	ledger_set_resident(&model->profile.ledgers[MEMORY_HEAP], model->resident_bytes);
}

/*
 * An ended process's last exit handlers may still raise the peak, so its blocks leave the totals
 * only when another process is heard from.
 */
static void ending_retire(struct model *model)
{
	if (model->profile.selector.selection.shares_cells)
		model_abandon_blocks(model, model->ending);
	else
		for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++)
			ledger_retire(&model->profile.ledgers[kind], model->ending);
	model->ending = NULL;
}

/* Whether the end that @record closes is what the resident parts are to be of. */
static bool is_last_moment(const struct model *model, const struct record *record)
{
	const struct profile *profile = &model->profile;
	const struct selection *selection = &profile->selector.selection;
	uint32_t count = selection->moment_count;

	return !count || selection->moments_ns[count - 1] == MOMENT_END ||
	       selection->moments_ns[count - 1] ==
		       (uint64_t)record->time_ns - (uint64_t)profile->begin_ns;
}

static void process_record_take(struct model *model, const struct record *record)
{
	struct profile *profile = &model->profile;
	const struct trace_process *process = record->process;
	struct pattern_list *wanted = &profile->selector.processes;
	const struct process_state *state = process_find(model, process);

	if (record->kind == RECORD_CENSUS) {
		census_book_take_moment(state->census, &state->blocks);
		return;
	}
	ledgers_advance(profile, record->time_ns);
	if (record->kind == RECORD_RESIDENT) {
		if (!wanted->count || pattern_list_match(wanted, process_matches, process))
			resident_set(model, process, record->resident_bytes);
		return;
	}
	if (record->kind == RECORD_PROCESS_RESUMED) {
		model->ending = NULL;
		for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++)
			ledger_revive(&profile->ledgers[kind], process);
		return;
	}
	resident_set(model, process, 0);
	if (record->kind == RECORD_PROCESS_END) {
		model->ending = process;
		process_profile_of(model, process)->end_ns = record->time_ns;
		return;
	}
	if (profile->selector.selection.shares_cells)
		model_abandon_blocks(model, process);
	if (is_last_moment(model, record))
		resident_explain(model, process, process->end != PROCESS_EXECED);
	if (state->census)
		census_book_close(state->census);
	if (profile->windows)
		windows_abandon(profile->windows, process);
	for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++)
		ledger_close_process(&profile->ledgers[kind], process);
	g_clear_pointer(&model->processes->pdata[process->index], process_state_destroy);
}

static void tests_follow(struct model *model, const struct record *record)
{
	struct profile *profile = &model->profile;

	if (!profile->tests && record_begins_test(record))
		profile->tests = tests_create(&profile->selector);
	if (profile->tests && record->process)
		tests_take(
			profile->tests, record,
			model->is_blind ||
				(record->thread &&
				 thread_find(model, record->thread)->verdict.is_process_selected));
}

static void moment_schedule(struct model *model)
{
	const struct profile *profile = &model->profile;
	const struct selection *selection = &profile->selector.selection;

	if (profile->moments_passed == selection->moment_count ||
	    __builtin_add_overflow(profile->begin_ns,
				   selection->moments_ns[profile->moments_passed],
				   &model->moment_ns))
		model->moment_ns = INT64_MAX;
}

/* @ended is as for moment_note(). */
static void moment_pass(struct model *model, const struct trace_process *ended)
{
	struct profile *profile = &model->profile;

	profile->moment_resident_bytes[profile->moments_passed] = model->resident_bytes;
	moment_note(profile, ended, false);
	moment_schedule(model);
	if (profile->moments_passed < profile->selector.selection.moment_count)
		return;
	for (guint i = 0; i < model->processes->len; i++) {
		const struct process_state *state = model->processes->pdata[i];

		if (state && state->resident_bytes)
			resident_explain(model, profile->processes->pdata[i], true);
	}
}

static void model_begin(struct model *model, int64_t time_ns)
{
	model->has_begun = true;
	model->profile.begin_ns = model->profile.selector.begin_ns = time_ns;
	for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++) {
		struct ledger *ledger = &model->profile.ledgers[kind];

		ledger_begin(ledger, time_ns);
		ledger->shares_cells = model->profile.selector.selection.shares_cells;
		if (model->profile.selector.selection.keeps_activity)
			ledger->activity = activity_create(&model->profile.tests, time_ns);
	}
	moment_schedule(model);
}

void model_take(const struct record *record, void *data)
{
	struct model *model = data;

	if (record->kind == RECORD_MESSAGE)
		return;
	if (G_UNLIKELY(!model->has_begun))
		model_begin(model, record->time_ns);
	if (G_UNLIKELY(model->ending) && record->process && record->process != model->ending)
		ending_retire(model);
	while (G_UNLIKELY(record->time_ns > model->moment_ns))
		moment_pass(model, record->kind == RECORD_OP ? NULL : model->ending);
	model->profile.end_ns = record->time_ns;

	if (G_LIKELY(record->kind == RECORD_OP)) {
		model_take_operation(model, record);
		return;
	}
	tests_follow(model, record);
	if (record->kind == RECORD_EVENT || record->kind == RECORD_THREAD_NAME) {
		const struct model_thread *thread =
			record->thread ? thread_find(model, record->thread) : NULL;

		if (thread && record->kind == RECORD_EVENT && model->profile.windows)
			windows_take_event(model->profile.windows, record, &thread->verdict);
	} else if (record->process) {
		process_record_take(model, record);
	}
}

void model_take_briefs(struct model *model, const struct brief_record *entry,
		       const struct brief_record *end)
{
	struct record record = {0};

	while (entry < end) {
		entry = brief_record_read(entry, &record);
		model_take(&record, model);
		entry = plain_operations_take(model, entry, end);
	}
}

const struct profile *model_profile(const struct model *model)
{
	return &model->profile;
}

static void histogram_settle(struct histogram *histogram)
{
	for (int i = 0; i < HISTOGRAM_BUCKETS; i++)
		histogram->buckets[i].blocks = weight_round(histogram->buckets[i].blocks);
}

static void moments_end(struct model *model)
{
	struct profile *profile = &model->profile;
	uint64_t resident_bytes = 0;

	for (guint i = 0; i < profile->processes->len; i++) {
		const struct trace_process *process = profile->processes->pdata[i];

		if (process && process->end != PROCESS_EXECED)
			resident_bytes += process_profile_of(model, process)->resident.total_bytes;
	}
	while (profile->moments_passed < profile->selector.selection.moment_count) {
		profile->moment_resident_bytes[profile->moments_passed] = resident_bytes;
		moment_note(profile, NULL, true);
	}
}

const struct profile *model_finish(struct model *model)
{
	struct profile *profile = &model->profile;

	if (!model->has_begun)
		model_begin(model, 0);
	if (profile->windows)
		windows_abandon(profile->windows, NULL);
	ledgers_advance(profile, profile->end_ns);
	moments_end(model);
	for (int kind = 0; kind < MEMORY_KIND_COUNT; kind++)
		ledger_finish(&profile->ledgers[kind]);
	histogram_settle(&profile->sizes);
	histogram_settle(&profile->lifetimes);
	return profile;
}
