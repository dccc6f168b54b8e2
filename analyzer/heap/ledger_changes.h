/* What an operation does to a ledger. It is inline, since a report is mostly this. */
#pragma once

#include "analyzer/heap/ledger.h"
#include "analyzer/heap/prefetch.h"
#include "provider/compiler.h"

ALWAYS_INLINE struct ledger_process *ledger_process_at(const struct ledger *ledger, uint32_t index)
{
	return &g_array_index(ledger->processes, struct ledger_process, index);
}

ALWAYS_INLINE struct ledger_process *ledger_process_of(const struct ledger *ledger, uint32_t cell)
{
	return ledger_process_at(ledger, ledger_owner(ledger, cell)->process);
}

/** The cell that was last found for @stack, or ID_NONE. */
ALWAYS_INLINE uint32_t ledger_last_cell(const struct ledger *ledger, uint32_t stack)
{
	return stack < ledger->last_cells->len
		       ? g_array_index(ledger->last_cells, uint32_t, stack) - 1
		       : ID_NONE;
}

/** Returns the cell of @record's stack and thread, and of @test. A new one gets @group. */
ALWAYS_INLINE uint32_t ledger_find_test_cell(struct ledger *ledger, const struct record *record,
					     uint32_t group, uint32_t test)
{
	uint32_t last = ledger_last_cell(ledger, record->stack);

	if (LIKELY(last != ID_NONE && ledger_owner(ledger, last)->thread == record->thread &&
		   ledger_owner(ledger, last)->test == test))
		return last;
	return ledger_find_cell_slowly(ledger, record, group, test);
}

static inline uint32_t ledger_find_cell(struct ledger *ledger, const struct record *record,
					uint32_t group)
{
	return ledger_find_test_cell(ledger, record, group, 0);
}

/** Starts to fetch the cell that an allocation at @stack is likely to need. */
ALWAYS_INLINE void ledger_prefetch(const struct ledger *ledger, uint32_t stack)
{
	uint32_t last = ledger_last_cell(ledger, stack);

	if (last != ID_NONE)
		prefetch_two_lines(ledger_cell(ledger, last));
}

ALWAYS_INLINE void cell_note_peak(const struct ledger *ledger, const struct ledger_process *process,
				  struct cell *cell)
{
	if (cell->peak_epoch != ledger->peak_epoch) {
		cell->peak_epoch = ledger->peak_epoch;
		cell->peak_bytes = process->is_retired ? 0 : cell->unfreed_bytes;
	}
}

/** Comes before the cell's own figures change. @bytes wraps around for a release. */
ALWAYS_INLINE void ledger_change_total(struct ledger *ledger, const struct ledger_process *process,
				       uint32_t id, uint64_t bytes)
{
	struct cell *cell = ledger_cell(ledger, id);

	cell_note_peak(ledger, process, cell);
	if (UNLIKELY(process->is_retired))
		return;
	if (UNLIKELY(cell->change == ID_NONE))
		ledger_list_change(ledger, id);

	struct history_change *change =
		&g_array_index(ledger->slice.changes, struct history_change, cell->change);

	change->bytes = (int64_t)(change->bytes + bytes);
	ledger->live_bytes += bytes;
	if (UNLIKELY(ledger->activity))
		activity_change(ledger->activity, ledger->now_ns, id, (int64_t)bytes);
}

ALWAYS_INLINE void ledger_raise_peak(struct ledger *ledger)
{
	ledger->slice.max_bytes = MAX(ledger->slice.max_bytes, ledger->live_bytes);
	if (ledger->live_bytes > ledger->total.peak_bytes) {
		ledger->total.peak_bytes = ledger->live_bytes;
		ledger->peak_ns = ledger->now_ns;
		if (UNLIKELY(!++ledger->peak_epoch))
			ledger_restart_epochs(ledger);
	}
}

ALWAYS_INLINE void ledger_acquire(struct ledger *ledger, uint32_t id, struct weight weight)
{
	struct cell *cell = ledger_cell(ledger, id);
	struct ledger_process *process = ledger_process_of(ledger, id);

	ledger_change_total(ledger, process, id, weight.bytes);
	if (UNLIKELY(ledger->activity))
		activity_acquire(ledger->activity, ledger->now_ns, id, weight);
	cell->allocations += weight.count;
	cell->allocated_bytes += weight.bytes;
	cell->unfreed_blocks += weight.count;
	cell->unfreed_bytes += weight.bytes;
	process->live_bytes += weight.bytes;
	process->peak_bytes = MAX(process->peak_bytes, process->live_bytes);
	ledger_raise_peak(ledger);
}

/** A weight with no count releases part of a block. */
ALWAYS_INLINE void ledger_release(struct ledger *ledger, uint32_t id, struct weight weight)
{
	struct cell *cell = ledger_cell(ledger, id);
	struct ledger_process *process = ledger_process_of(ledger, id);

	ledger_change_total(ledger, process, id, -weight.bytes);
	cell->unfreed_blocks -= weight.count;
	cell->unfreed_bytes -= weight.bytes;
	process->live_bytes -= weight.bytes;
}
