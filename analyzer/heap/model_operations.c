#include "analyzer/heap/model_operations.h"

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
	if (G_UNLIKELY(profile->tests) && ledger_owner(heap, cell)->test)
		tests_release(profile->tests, ledger_owner(heap, cell)->test, cell, weight);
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
			ledger_cell(heap, block->cell)->temporary += weight.count;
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
	struct figures *figures = ledger_rare_figures(heap, cell);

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
		window_add_allocation(step->window, ledger_owner(heap, block.cell)->group, weight);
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

void model_take_operation(struct model *model, const struct record *record)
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

static void block_abandon(G_GNUC_UNUSED uint64_t address, const struct block *block, void *data)
{
	const struct step *step = data;

	heap_release(step->profile, block->cell, step_weight(step, block->size));
}

void model_abandon_blocks(struct model *model, const struct trace_process *process)
{
	struct process_state *state = model->processes->pdata[process->index];
	const struct record record = {.process = (struct trace_process *)process};

	if (!state)
		return;
	block_table_each(&state->blocks, block_abandon,
			 &(struct step){.profile = &model->profile, .record = &record});
	block_table_clear(&state->blocks);
}
