/*
 * Accounts for one kind of memory: who acquired it, who held it at the peak, and what was left.
 * It knows nothing of addresses. The heap has one, and so have pools.
 *
 * A new peak costs nothing: it starts an epoch, and a cell notes what it held when it is first
 * changed in that epoch.
 */
#pragma once

#include "analyzer/base/id_map.h"
#include "analyzer/heap/activity.h"
#include "analyzer/heap/figures.h"
#include "analyzer/heap/history.h"
#include "analyzer/heap/prefetch.h"
#include "analyzer/trace/record.h"
#include "analyzer/trace/stack_table.h"
#include "provider/compiler.h"

/** What many cells have in common. */
struct cell_owner {
	const struct trace_thread *thread;
	uint32_t process;
	/** The number of the test's run that they count for, or 0. */
	uint32_t test;
	/** The selection's group for their stacks. */
	uint32_t group;
};

/**
 * One stack on one thread, in one test or in none. There may be millions, so it has only the
 * figures that most operations change. Read them all with ledger_figures().
 *
 * Until ledger_finish(), counts of blocks are fixed-point and `unfreed` is what is live.
 */
struct cell {
	uint64_t allocations;
	uint64_t allocated_bytes;
	uint64_t unfreed_blocks;
	uint64_t unfreed_bytes;
	uint64_t peak_bytes;
	uint64_t temporary;
	uint32_t peak_epoch;
	/** Where the open slice lists it, if it does. */
	uint32_t change;
	uint32_t owner;
	uint32_t stack : STACK_ID_BITS;
	/** The enum wire_op_type of its first operation. */
	uint32_t op_type : 5;
	/** Whether its process's `cell_ids` has it. */
	uint32_t is_listed : 1;
};

struct ledger_process {
	uint64_t live_bytes;
	/** Its own peak, whenever that was. */
	uint64_t peak_bytes;
	/** Of uint32_t: its cells. */
	GArray *cells;
	/** By user and stack: those of them whose stack has other cells too. */
	struct id_map cell_ids;
	/** No record of it follows, so none of its cells is looked for. */
	bool is_closed;
	/** It has ended, so its blocks no longer add to the total. */
	bool is_retired;
};

struct ledger {
	/** Of struct cell. */
	GArray *cells;
	/** Of struct cell_owner. */
	GArray *owners;
	/** Of struct figures *, by cell: see ledger_rare_figures(). NULL for most. May be shorter.
	 */
	GPtrArray *rare_figures;
	/** Of struct ledger_process, by the index of the process. May be shorter. */
	GArray *processes;
	/** Set by ledger_finish(). */
	struct figures total;
	int64_t peak_ns;
	struct history history;
	/** NULL, or set before the first change. The ledger owns it. */
	struct activity *activity;

	/** Whether a stack has just one cell, whose owner is the first to use it. */
	bool shares_cells;
	/** By user and group. A user is a thread's index, or a number from `test_users`. */
	struct id_map owner_ids;
	/** Numbers each pair of a thread and a test. */
	struct id_map test_users;
	/** Of uint32_t, by stack: the cell that was last found for it plus one, or 0. */
	GArray *last_cells;
	uint64_t live_bytes;
	uint64_t resident_bytes;
	uint32_t peak_epoch;
	int64_t now_ns;
	struct history_slice slice;
	int64_t slice_end_ns;
};

void ledger_init(struct ledger *ledger);
void ledger_deinit(struct ledger *ledger);

/** Sets the time at which the history starts. Comes before any change. */
void ledger_begin(struct ledger *ledger, int64_t time_ns);

void ledger_close_slices(struct ledger *ledger);

/** Sets the time of the changes that follow. */
static inline void ledger_advance(struct ledger *ledger, int64_t time_ns)
{
	ledger->now_ns = time_ns;
	if (G_UNLIKELY(time_ns > ledger->slice_end_ns))
		ledger_close_slices(ledger);
}

static inline struct cell *ledger_cell(const struct ledger *ledger, uint32_t cell)
{
	return &g_array_index(ledger->cells, struct cell, cell);
}

static inline const struct cell_owner *ledger_owner(const struct ledger *ledger, uint32_t cell)
{
	return &g_array_index(ledger->owners, struct cell_owner, ledger_cell(ledger, cell)->owner);
}

static inline bool ledger_cell_is_retired(const struct ledger *ledger, uint32_t cell)
{
	return g_array_index(ledger->processes, struct ledger_process,
			     ledger_owner(ledger, cell)->process)
		.is_retired;
}

/**
 * Returns figures that are added to the cell's own, for the caller to change: those that struct
 * cell has no room for. They take memory from the first call on.
 */
struct figures *ledger_rare_figures(const struct ledger *ledger, uint32_t cell);

static inline bool ledger_has_rare_figures(const struct ledger *ledger, uint32_t cell)
{
	return cell < ledger->rare_figures->len && ledger->rare_figures->pdata[cell];
}

/** Adds to @sum the figures of @cell other than its rare ones. */
static inline void cell_add_to(struct figures *sum, const struct cell *cell)
{
	sum->allocations += cell->allocations;
	sum->frees += cell->allocations - cell->unfreed_blocks;
	sum->allocated_bytes += cell->allocated_bytes;
	sum->peak_bytes += cell->peak_bytes;
	sum->unfreed_bytes += cell->unfreed_bytes;
	sum->unfreed_blocks += cell->unfreed_blocks;
	sum->temporary += cell->temporary;
}

/** Adds all figures of @cell to @sum. */
void ledger_add_to(struct figures *sum, const struct ledger *ledger, uint32_t cell);
struct figures ledger_figures(const struct ledger *ledger, uint32_t cell);

void ledger_set_resident(struct ledger *ledger, uint64_t bytes);

/** Takes an ended process's blocks out of the total. They stay unfreed until released. */
void ledger_retire(struct ledger *ledger, const struct trace_process *process);
/** Undoes that, for a process that turns out to have lived on. */
void ledger_revive(struct ledger *ledger, const struct trace_process *process);
/** For a process of which no record follows. What it held at an exec is gone, not unfreed. */
void ledger_close_process(struct ledger *ledger, const struct trace_process *process);

/** Settles every cell's figures, and the total. */
void ledger_finish(struct ledger *ledger);

uint64_t ledger_process_peak(const struct ledger *ledger, const struct trace_process *process);
uint64_t ledger_process_live(const struct ledger *ledger, const struct trace_process *process);

/* The rest is what an operation does to a ledger. It is inline, since a report is mostly this. */

uint32_t ledger_find_cell_slowly(struct ledger *ledger, const struct record *record, uint32_t group,
				 uint32_t test);
void ledger_list_change(struct ledger *ledger, uint32_t cell);
void ledger_restart_epochs(struct ledger *ledger);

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

/** As ledger_acquire(), for one who has the cell's @process at hand. */
ALWAYS_INLINE void ledger_acquire_in(struct ledger *ledger, struct ledger_process *process,
				     uint32_t id, struct weight weight)
{
	struct cell *cell = ledger_cell(ledger, id);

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

ALWAYS_INLINE void ledger_release_in(struct ledger *ledger, struct ledger_process *process,
				     uint32_t id, struct weight weight)
{
	struct cell *cell = ledger_cell(ledger, id);

	ledger_change_total(ledger, process, id, -weight.bytes);
	cell->unfreed_blocks -= weight.count;
	cell->unfreed_bytes -= weight.bytes;
	process->live_bytes -= weight.bytes;
}

static inline void ledger_acquire(struct ledger *ledger, uint32_t cell, struct weight weight)
{
	ledger_acquire_in(ledger, ledger_process_of(ledger, cell), cell, weight);
}

/** A weight with no count releases part of a block. */
static inline void ledger_release(struct ledger *ledger, uint32_t cell, struct weight weight)
{
	ledger_release_in(ledger, ledger_process_of(ledger, cell), cell, weight);
}
