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
#include "analyzer/trace/record.h"

/** One stack on one thread, in one test or in none. */
struct cell {
	uint64_t peak_epoch;
	const struct trace_thread *thread;
	uint32_t stack;
	/** The selection's group for its stack. */
	uint32_t group;
	uint32_t process;
	/** The number of the test's run that it counts for, or 0. */
	uint32_t test;
	uint32_t next_in_process;
	/** Where the open slice lists it, if it does. */
	uint32_t change;
	/** The enum wire_op_type of its first operation. */
	uint8_t op_type;
	/** Its process has ended, so its blocks no longer add to the total. */
	bool is_retired;
	/**
	 * Until ledger_finish(), counts of blocks are fixed-point and `unfreed` is what is live. It
	 * comes last, so that all that an operation touches lies together.
	 */
	struct figures figures;
};

struct ledger_process {
	uint64_t live_bytes;
	/** Its own peak, whenever that was. */
	uint64_t peak_bytes;
	uint32_t first_cell;
	bool is_retired;
};

struct ledger {
	/** Of struct cell. */
	GArray *cells;
	/** Of struct ledger_process, by the index of the process. May be shorter. */
	GArray *processes;
	/** Set by ledger_finish(). */
	struct figures total;
	int64_t peak_ns;
	struct history history;
	/** NULL, or set before the first change. The ledger owns it. */
	struct activity *activity;

	/** Whether a stack has just one cell, whose `thread` and `process` are the first to use it.
	 */
	bool shares_cells;
	struct id_map cell_ids;
	/** Numbers each pair of a thread and a test, which stands for the thread in `cell_ids`. */
	struct id_map test_threads;
	/** Of uint32_t, by stack: the cell that was last found for it plus one, or 0. */
	GArray *last_cells;
	uint64_t live_bytes;
	uint64_t resident_bytes;
	uint64_t peak_epoch;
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

/** Returns the cell of @record's stack and thread, and of @test. A new one gets @group. */
uint32_t ledger_find_test_cell(struct ledger *ledger, const struct record *record, uint32_t group,
			       uint32_t test);

static inline uint32_t ledger_find_cell(struct ledger *ledger, const struct record *record,
					uint32_t group)
{
	return ledger_find_test_cell(ledger, record, group, 0);
}

/** Starts to fetch the cell that an allocation at @stack is likely to need. */
void ledger_prefetch(const struct ledger *ledger, uint32_t stack);

void ledger_acquire(struct ledger *ledger, uint32_t cell, struct weight weight);
/** A weight with no count releases part of a block. */
void ledger_release(struct ledger *ledger, uint32_t cell, struct weight weight);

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
