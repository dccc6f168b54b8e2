#include "analyzer/heap/plain_operations.h"

/* How many entries ahead a block's slot is fetched. */
#define LOOKAHEAD 12
/* With fewer cells than this, they are all in the processor's cache. */
#define MANY_CELLS 8192

/* One thread's operations in a row, with all that they bear on. */
struct stretch {
	struct profile *profile;
	struct ledger *heap;
	const struct trace_thread *traced;
	struct model_thread *thread;
	struct process_state *process;
	struct ledger_process *ledger_process;
};

/* Returns false if the thread is new, or needs more than the shortcut does. */
ALWAYS_INLINE bool stretch_begin(struct stretch *stretch, struct model *model,
				 const struct trace_thread *traced)
{
	const struct trace_process *process = traced->process;

	if (traced->index >= model->threads->len || process->sample_bytes || process->census ||
	    process->index >= stretch->heap->processes->len ||
	    process->index >= model->processes->len)
		return false;
	stretch->traced = traced;
	stretch->thread = &g_array_index(model->threads, struct model_thread, traced->index);
	stretch->process = model->processes->pdata[process->index];
	stretch->ledger_process = ledger_process_at(stretch->heap, process->index);
	return stretch->process && !stretch->ledger_process->is_retired;
}

ALWAYS_INLINE void block_end(const struct stretch *stretch, uint64_t address, struct block block,
			     uint64_t tick)
{
	const struct weight weight = {WEIGHT_ONE, block.size};
	const struct model_thread *thread = stretch->thread;

	ledger_release_in(stretch->heap, stretch->ledger_process, block.cell, weight);
	ledger_cell(stretch->heap, block.cell)->temporary +=
		WEIGHT_ONE *
		((thread->last_address == address) & (thread->last_cell == block.cell));
	residence_remove(&stretch->process->residence, address, block.size, weight);
	histogram_add(&stretch->profile->lifetimes,
		      ((tick - block.birth_tick) & BLOCK_TICK_MASK) * BLOCK_TICK_NS, weight);
}

/* Returns the cell of the thread's allocations at @stack, or ID_NONE if that takes a search. */
ALWAYS_INLINE uint32_t cell_at_hand(const struct stretch *stretch, uint32_t stack)
{
	uint32_t cell = ledger_last_cell(stretch->heap, stack);

	return cell != ID_NONE && ledger_owner(stretch->heap, cell)->thread == stretch->traced
		       ? cell
		       : ID_NONE;
}

/* For a block that is in the table. */
ALWAYS_INLINE void block_begin(const struct stretch *stretch, uint64_t address, struct block block)
{
	const struct weight weight = {WEIGHT_ONE, block.size};

	stretch->profile->recorded_allocations++;
	stretch->thread->last_address = address;
	stretch->thread->last_cell = block.cell;
	ledger_acquire_in(stretch->heap, stretch->ledger_process, block.cell, weight);
	residence_add(&stretch->process->residence, address, block.size, weight, false);
	histogram_add(&stretch->profile->sizes, block.size, weight);
}

/* Returns false, with nothing changed, unless it is simple. */
ALWAYS_INLINE bool operation_take(const struct stretch *stretch, const struct brief_record *entry)
{
	struct block_table *blocks = &stretch->process->blocks;
	struct model_thread *thread = stretch->thread;
	const uint64_t address = entry->ptr, tick = (uint64_t)entry->time_ns / BLOCK_TICK_NS;
	struct block block;

	if (UNLIKELY(!address || (thread->moving_address != 0) != (entry->type == BRIEF_MOVED)))
		return false;
	if (entry->type == WIRE_OP_FREE) {
		if (LIKELY(block_table_take(blocks, address, &block)))
			block_end(stretch, address, block, tick);
		thread->last_address = 0;
		return true;
	}
	if (UNLIKELY(entry->type == WIRE_OP_REALLOC_RELEASE)) {
		thread->moving_address = address;
		thread->has_moving_block = block_table_take(blocks, address, &thread->moving_block);
		return true;
	}
	block = (struct block){entry->small_size, tick, cell_at_hand(stretch, entry->stack)};
	if (UNLIKELY(!brief_record_is_allocation(entry) || block.cell == ID_NONE ||
		     !block_table_add(blocks, address, &block)))
		return false;
	if (UNLIKELY(entry->type == BRIEF_MOVED)) {
		if (thread->has_moving_block)
			block_end(stretch, thread->moving_address, thread->moving_block, tick);
		thread->moving_address = 0;
	}
	block_begin(stretch, address, block);
	return true;
}

const struct brief_record *plain_operations_take(struct model *model,
						 const struct brief_record *first,
						 const struct brief_record *end)
{
	struct profile *profile = &model->profile;
	struct ledger *heap = &profile->ledgers[MEMORY_HEAP];
	const struct selection *selection = &profile->selector.selection;
	const int64_t until_ns = MIN(model->moment_ns, heap->slice_end_ns);
	const bool fetches_cells = heap->cells->len > MANY_CELLS;
	struct stretch stretch = {.profile = profile, .heap = heap};
	const struct brief_record *entry = first;

	if (model->ending || heap->activity || heap->shares_cells || selection->from_ns ||
	    selection->to_ns)
		return first;
	for (; entry < end && entry->type < BRIEF_EXTRA && entry->time_ns <= until_ns; entry++) {
		if (UNLIKELY(!stretch.traced || entry->thread != stretch.traced) &&
		    !stretch_begin(&stretch, model, entry->thread))
			break;
		__builtin_prefetch((const char *)entry + 4 * LOOKAHEAD * sizeof(*entry));
		if (LIKELY(end - entry > LOOKAHEAD)) {
			block_table_prefetch(&stretch.process->blocks, entry[LOOKAHEAD].ptr);
			if (fetches_cells)
				ledger_prefetch(heap, entry[LOOKAHEAD].stack);
		}
		heap->now_ns = entry->time_ns;
		if (UNLIKELY(!operation_take(&stretch, entry)))
			break;
		stretch.thread->last_serial = ++model->serial;
	}
	if (entry > first)
		profile->end_ns = entry[-1].time_ns;
	return entry;
}
