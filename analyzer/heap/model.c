#include "analyzer/heap/model.h"

#include "analyzer/heap/block_table.h"
#include "analyzer/heap/census_book.h"
#include "analyzer/heap/mappings.h"
#include "analyzer/heap/moment.h"
#include "analyzer/heap/pinning.h"
#include "analyzer/heap/pools.h"

#define MAX_TAKEOVERS 64

/* An allocation at an address that was still live. */
struct takeover {
	uint64_t address;
	uint64_t serial;
};

struct process_state {
	struct residence residence;
	struct block_table blocks;
	/** NULL unless a census needs its blocks. */
	struct census_book *census;
	struct pools pools;
	struct mappings mappings;
	uint64_t resident_bytes;
	/** The latest ones, in a ring. */
	struct takeover takeovers[MAX_TAKEOVERS];
	uint64_t takeover_count;
};

struct model_thread {
	struct thread_verdict verdict;
	/** The block that its last allocator call made, or 0. */
	uint64_t last_address;
	uint32_t last_cell;
	/** The serial number of its last operation. */
	uint64_t last_serial;
	/** The address that it is passing to realloc, or 0, and the counted block that was there.
	 */
	uint64_t moving_address;
	bool has_moving_block;
	struct block moving_block;
};

struct model {
	struct profile profile;
	struct census_shelf shelf;
	/** Of struct model_thread, by index. */
	GArray *threads;
	/** Of struct process_state *, by index. NULL before its first record and after its last. */
	GPtrArray *processes;
	/** A process that has ended, and whose blocks still add to the totals. */
	const struct trace_process *ending;
	uint64_t resident_bytes;
	uint64_t serial;
	/** The time of the next moment, or INT64_MAX. */
	int64_t moment_ns;
	bool has_begun;
	bool is_blind;
};

/* One operation, with all that it bears on. */
struct step {
	struct profile *profile;
	const struct record *record;
	struct process_state *process;
	struct model_thread *thread;
	uint64_t serial;
	bool is_selected;
	struct open_window *window;
	struct test_run *test;
};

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

static inline struct process_state *process_find(struct model *model,
						 const struct trace_process *process)
{
	guint index = process->index;

	if (G_UNLIKELY(index >= model->processes->len)) {
		g_ptr_array_set_size(model->processes, index + 1);
		g_ptr_array_set_size(model->profile.processes, index + 1);
		g_array_set_size(model->profile.process_profiles, index + 1);
	}
	if (G_UNLIKELY(!model->processes->pdata[index])) {
		struct process_state *state = g_new0(struct process_state, 1);

		if (process->census)
			state->census = census_book_create(&model->shelf, process);
		model->processes->pdata[index] = state;
		model->profile.processes->pdata[index] = (void *)process;
	}
	return model->processes->pdata[index];
}

static inline struct model_thread *thread_find(struct model *model,
					       const struct trace_thread *thread)
{
	if (G_UNLIKELY(thread->index >= model->threads->len))
		g_array_set_size(model->threads, thread->index + 1);

	struct model_thread *state =
		&g_array_index(model->threads, struct model_thread, thread->index);

	if (model->is_blind)
		state->verdict.is_selected = true;
	else if (G_UNLIKELY(
			 state->verdict.name != thread->name ||
			 (thread->process && state->verdict.process_name != thread->process->name)))
		state->verdict = selector_judge(&model->profile.selector, thread);
	return state;
}

static inline void histogram_add(struct histogram *histogram, uint64_t value, struct weight weight)
{
	int bucket = value ? 64 - __builtin_clzll(value) : 0;

	histogram->buckets[bucket].blocks += weight.count;
	histogram->buckets[bucket].bytes += weight.bytes;
}

static inline uint64_t step_tick(const struct step *step)
{
	return (uint64_t)step->record->time_ns / BLOCK_TICK_NS;
}

static inline struct weight step_weight(const struct step *step, uint64_t size)
{
	return weight_of(size, step->record->process->sample_bytes);
}

static inline uint32_t step_group(const struct step *step)
{
	if (!step->is_selected)
		return GROUP_EXCLUDED;
	if (!step->profile->selector.selection.classify)
		return 0;
	return selector_group(&step->profile->selector, step->record->stack);
}

/* Returns the cell that counts the step's allocation, or ID_NONE. */
static inline uint32_t step_cell(const struct step *step, enum memory_kind kind)
{
	uint32_t group = step_group(step);

	if (group == GROUP_EXCLUDED)
		return ID_NONE;
	return ledger_find_test_cell(&step->profile->ledgers[kind], step->record, group,
				     step->test && kind == MEMORY_HEAP ? step->test->number : 0);
}

static inline void heap_release(struct profile *profile, uint32_t cell, struct weight weight)
{
	struct ledger *heap = &profile->ledgers[MEMORY_HEAP];

	ledger_release(heap, cell, weight);
	if (G_UNLIKELY(profile->tests) && ledger_cell(heap, cell)->test)
		tests_release(profile->tests, ledger_cell(heap, cell)->test, cell, weight);
}

/* Tells the heap's activity how a block ended. Its figures go by when it was allocated. */
static void block_date_end(const struct step *step, const struct block *block, bool is_temporary)
{
	struct activity *activity = step->profile->ledgers[MEMORY_HEAP].activity;
	struct weight weight = step_weight(step, block->size);
	int64_t birth_ns = block_birth_ns(block, step->record->time_ns);

	activity_amend(activity, birth_ns, block->cell, ACTIVITY_UNFREED_BLOCKS,
		       (int64_t)-weight.count);
	activity_amend(activity, birth_ns, block->cell, ACTIVITY_UNFREED_BYTES,
		       (int64_t)-weight.bytes);
	if (is_temporary)
		activity_amend(activity, birth_ns, block->cell, ACTIVITY_TEMPORARY,
			       (int64_t)weight.count);
}

/* @block, if not NULL, is the counted one that the thread freed at @address. */
static inline void block_end(struct step *step, uint64_t address, const struct block *block)
{
	struct ledger *heap = &step->profile->ledgers[MEMORY_HEAP];
	struct model_thread *thread = step->thread;

	if (block) {
		struct weight weight = step_weight(step, block->size);
		uint64_t ticks = (step_tick(step) - block->birth_tick) & BLOCK_TICK_MASK;
		/* The cell tells this thread's block from another's at the same address. */
		bool is_temporary =
			thread->last_address == address && thread->last_cell == block->cell;

		heap_release(step->profile, block->cell, weight);
		residence_remove(&step->process->residence, address, block->size, weight);
		histogram_add(&step->profile->lifetimes, ticks * BLOCK_TICK_NS, weight);
		if (is_temporary)
			ledger_cell(heap, block->cell)->figures.temporary += weight.count;
		if (G_UNLIKELY(heap->activity))
			block_date_end(step, block, is_temporary);
	}
	thread->last_address = 0;
}

/* For a block whose free is not in the trace. */
static void block_lose(struct step *step, uint64_t address, const struct block *block)
{
	struct weight weight = step_weight(step, block->size);

	heap_release(step->profile, block->cell, weight);
	residence_remove(&step->process->residence, address, block->size, weight);
	if (step->profile->ledgers[MEMORY_HEAP].activity)
		block_date_end(step, block, false);
	step->profile->missed_frees++;
}

/* Makes @block, or nothing if it is NULL, what lives at @address. */
static inline void address_assign(struct step *step, uint64_t address, const struct block *block)
{
	struct process_state *process = step->process;
	struct block old;

	if (G_LIKELY(block ? !block_table_put(&process->blocks, address, block, &old)
			   : !block_table_take(&process->blocks, address, &old)))
		return;
	block_lose(step, address, &old);
	process->takeovers[process->takeover_count++ % MAX_TAKEOVERS] =
		(struct takeover){address, step->serial};
}

static void step_fail(struct step *step, uint64_t size)
{
	/* A call for no bytes may return no block, and so does a realloc that only frees. */
	uint32_t cell = size ? step_cell(step, MEMORY_HEAP) : ID_NONE;

	if (cell == ID_NONE)
		return;

	struct ledger *heap = &step->profile->ledgers[MEMORY_HEAP];
	struct figures *figures = &ledger_cell(heap, cell)->figures;

	if (heap->activity)
		activity_amend(heap->activity, heap->now_ns, cell, ACTIVITY_FAILED, 1);
	figures->failed_allocations++;
	figures->largest_failed_bytes = MAX(figures->largest_failed_bytes, size);
}

static inline void step_allocate(struct step *step, uint64_t size)
{
	struct profile *profile = step->profile;
	struct ledger *heap = &profile->ledgers[MEMORY_HEAP];
	uint64_t address = step->record->op.ptr;

	if (G_UNLIKELY(!address)) {
		step_fail(step, size);
		return;
	}

	struct block block = {size, step_tick(step), step_cell(step, MEMORY_HEAP)};

	profile->recorded_allocations++;
	step->thread->last_address = address;
	step->thread->last_cell = block.cell;
	address_assign(step, address, block.cell == ID_NONE ? NULL : &block);
	if (block.cell == ID_NONE) {
		step->process->residence.is_filtered = true;
		if (step->process->census)
			census_book_add_uncounted(step->process->census, address, size,
						  step->record->stack);
		return;
	}

	struct weight weight = step_weight(step, size);

	ledger_acquire(heap, block.cell, weight);
	residence_add(&step->process->residence, address, size, weight,
		      step->record->process->sample_bytes);
	histogram_add(&profile->sizes, size, weight);
	if (G_UNLIKELY(step->test))
		tests_acquire(profile->tests, step->test, block.cell, step->record->thread, weight);
	if (step->window)
		window_add_allocation(step->window, ledger_cell(heap, block.cell)->group, weight);
}

static inline void step_free(struct step *step, uint64_t address)
{
	struct block block;

	if (!address)
		return;

	bool is_counted = block_table_take(&step->process->blocks, address, &block);

	if (G_UNLIKELY(step->process->census))
		census_book_release(step->process->census, address, is_counted);
	block_end(step, address, is_counted ? &block : NULL);
	if (!step->window)
		return;

	uint32_t group = step_group(step);

	if (group != GROUP_EXCLUDED)
		window_add_free(step->window, group,
				is_counted ? step_weight(step, block.size).count : WEIGHT_ONE,
				!is_counted);
}

/* The block leaves the table at once, for its address may be reused, but counts until we know. */
static void move_begin(struct step *step, uint64_t address)
{
	struct model_thread *thread = step->thread;

	thread->moving_address = address;
	thread->has_moving_block =
		address && block_table_take(&step->process->blocks, address, &thread->moving_block);
	if (G_UNLIKELY(step->process->census) && address)
		census_book_release(step->process->census, address, thread->has_moving_block);
}

/*
 * Without a release event, another thread's allocation at the address that a realloc gave up can
 * be recorded ahead of that realloc. The old block has then been ended already.
 */
static bool takeover_explain(struct step *step, uint64_t address)
{
	struct process_state *process = step->process;

	for (uint64_t i = 0; i < MIN(process->takeover_count, MAX_TAKEOVERS); i++) {
		struct takeover *takeover = &process->takeovers[i];

		if (takeover->address == address && takeover->serial > step->thread->last_serial) {
			takeover->address = 0;
			step->profile->missed_frees--;
			return true;
		}
	}
	return false;
}

static void step_reallocate(struct step *step)
{
	const struct wire_op *op = &step->record->op;
	struct model_thread *thread = step->thread;
	bool has_failed = !op->ptr && op->size;

	if (!thread->moving_address && op->other && !has_failed &&
	    (op->ptr == op->other || !takeover_explain(step, op->other)))
		move_begin(step, op->other);

	uint64_t address = thread->moving_address;
	const struct block *block = thread->has_moving_block ? &thread->moving_block : NULL;

	thread->moving_address = 0;
	if (address && has_failed && !block && step->process->census)
		census_book_lose_track(step->process->census);
	if (address && has_failed)
		address_assign(step, address, block);
	else if (address)
		block_end(step, address, block);
	step_allocate(step, op->size);
}

static inline bool op_is_outcome_of(const struct wire_op *op, uint64_t moving_address)
{
	return op->type == WIRE_OP_REALLOC && (op->other == moving_address || !op->other);
}

static inline uint64_t calloc_size(const struct wire_op *op)
{
	uint64_t size;

	return __builtin_mul_overflow(op->size, op->detail, &size) ? UINT64_MAX : size;
}

static inline void step_apply(struct step *step)
{
	const struct wire_op *op = &step->record->op;
	struct ledger *pools = &step->profile->ledgers[MEMORY_POOLS];

	switch ((enum wire_op_type)op->type) {
	case WIRE_OP_MALLOC:
	case WIRE_OP_MEMALIGN:
	case WIRE_OP_POSIX_MEMALIGN:
	case WIRE_OP_ALIGNED_ALLOC:
		step_allocate(step, op->size);
		break;
	case WIRE_OP_CALLOC:
		step_allocate(step, calloc_size(op));
		break;
	case WIRE_OP_FREE:
		step_free(step, op->ptr);
		break;
	case WIRE_OP_REALLOC_RELEASE:
		move_begin(step, op->ptr);
		break;
	case WIRE_OP_REALLOC:
		step_reallocate(step);
		break;
	case WIRE_OP_UNSAMPLED:
		step->thread->last_address = 0;
		break;
	case WIRE_OP_POOL_ALLOC:
		ledger_advance(pools, step->record->time_ns);
		if (op->ptr)
			pools_allocate(&step->process->pools, pools, op,
				       step_cell(step, MEMORY_POOLS));
		break;
	case WIRE_OP_POOL_FREE:
		ledger_advance(pools, step->record->time_ns);
		pools_free(&step->process->pools, pools, op);
		break;
	case WIRE_OP_MMAP:
	case WIRE_OP_MUNMAP:
	case WIRE_OP_MREMAP:
		mappings_take(&step->process->mappings, step->profile, step->record,
			      op->type == WIRE_OP_MUNMAP ? GROUP_EXCLUDED : step_group(step));
		break;
	default:
		break;
	}
}

static inline bool op_is_mapping(const struct wire_op *op)
{
	return op->type >= WIRE_OP_MMAP && op->type <= WIRE_OP_MREMAP;
}

static inline void operation_take(struct model *model, const struct record *record)
{
	struct profile *profile = &model->profile;
	struct model_thread *thread = thread_find(model, record->thread);
	struct step step = {
		.profile = profile,
		.record = record,
		.process = process_find(model, record->process),
		.thread = thread,
		.serial = ++model->serial,
		.is_selected = thread->verdict.is_selected &&
			       selector_has_time(&profile->selector, record->time_ns),
	};

	if (G_UNLIKELY(profile->tests)) {
		step.test = tests_find(profile->tests, record);
		step.is_selected &= step.test || !profile->selector.tests.count;
	}
	if (profile->windows && step.is_selected) {
		step.window = windows_find(profile->windows, record->thread, &thread->verdict);
		step.is_selected = step.window != NULL;
	}
	ledger_advance(&profile->ledgers[MEMORY_HEAP], record->time_ns);
	if (G_UNLIKELY(thread->moving_address) && !op_is_mapping(&record->op) &&
	    !op_is_outcome_of(&record->op, thread->moving_address)) {
		if (thread->has_moving_block)
			block_lose(&step, thread->moving_address, &thread->moving_block);
		thread->moving_address = 0;
	}
	step_apply(&step);
	thread->last_serial = step.serial;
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

static void block_abandon(G_GNUC_UNUSED uint64_t address, const struct block *block, void *data)
{
	const struct step *step = data;

	heap_release(step->profile, block->cell, step_weight(step, block->size));
}

/* Where cells are shared, they cannot be retired with @process. */
static void blocks_abandon(struct model *model, const struct trace_process *process)
{
	struct process_state *state = model->processes->pdata[process->index];
	const struct record record = {.process = (struct trace_process *)process};

	if (!state)
		return;
	block_table_each(&state->blocks, block_abandon,
			 &(struct step){.profile = &model->profile, .record = &record});
	block_table_clear(&state->blocks);
}

/*
 * An ended process's last exit handlers may still raise the peak, so its blocks leave the totals
 * only when another process is heard from.
 */
static void ending_retire(struct model *model)
{
	if (model->profile.selector.selection.shares_cells)
		blocks_abandon(model, model->ending);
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
		blocks_abandon(model, process);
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
		operation_take(model, record);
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

void model_prefetch(struct model *model, const struct trace_process *process, uint64_t address,
		    uint32_t stack)
{
	struct process_state *state = process->index < model->processes->len
					      ? model->processes->pdata[process->index]
					      : NULL;

	if (state)
		block_table_prefetch(&state->blocks, address);
	ledger_prefetch(&model->profile.ledgers[MEMORY_HEAP], stack);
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
