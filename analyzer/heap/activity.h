/*
 * What each cell of a ledger did in each slice of time, and what it held at the highest moment of
 * each slice. That is enough to give exact figures for any run of slices and any process, thread
 * or test afterwards, without the trace. It costs time and memory, so it is kept only on request.
 *
 * A track is a set of cells with a total of its own: all of them, a process's or a thread's, and
 * each of those within one test. A cell is in one track of each of these views.
 */
#pragma once

#include "analyzer/heap/tests.h"

#define ACTIVITY_MAX_SLICES 256

enum activity_view {
	VIEW_ALL,
	VIEW_PROCESS,
	VIEW_THREAD,
	VIEW_TEST,
	VIEW_TEST_PROCESS,
	VIEW_TEST_THREAD,
	VIEW_COUNT,
};

enum activity_column {
	/** How many more bytes a cell holds at the slice's end than at its start. */
	ACTIVITY_CHANGE,
	/** These are of the blocks that it allocated in the slice. Counts are fixed-point. */
	ACTIVITY_ALLOCATIONS,
	ACTIVITY_BYTES,
	ACTIVITY_TEMPORARY,
	ACTIVITY_UNFREED_BYTES,
	ACTIVITY_UNFREED_BLOCKS,
	/** Its calls that failed in the slice, as a plain count. */
	ACTIVITY_FAILED,
	/** By view: how many more bytes it held at its track's high than at the slice's end. */
	ACTIVITY_EXCESS,
	ACTIVITY_COLUMN_COUNT = ACTIVITY_EXCESS + VIEW_COUNT,
};

struct activity_item {
	uint32_t cell;
	int64_t amount;
};

/** The most that a track held within a slice, and when it first did. */
struct activity_high {
	uint32_t track;
	uint64_t bytes;
	int64_t time_ns;
};

struct activity_slice {
	/** Of struct activity_item. Once finished, each cell comes once at most, and never with 0.
	 */
	GArray *columns[ACTIVITY_COLUMN_COUNT];
	/** Of struct activity_high, for the tracks in which something happened. */
	GArray *highs;
	/** By column: its length when its items were last summed by cell. */
	guint summed_lengths[ACTIVITY_COLUMN_COUNT];
};

struct activity_track {
	/** Each is ID_NONE where the track is of all. A thread's track names its process too. */
	uint32_t process;
	uint32_t thread;
	/** Interned, or NULL. Runs of one name share a track. */
	const char *test;

	uint64_t live_bytes;
	/** Rises with each new high, as the ledger's does with each peak. */
	uint64_t epoch;
	/** Its place among the highs of the open slice plus one, or 0. */
	uint32_t high;
};

struct activity;

/** @tests points to where the profile keeps its tests, which may come later. */
struct activity *activity_create(struct tests *const *tests, int64_t begin_ns);
void activity_destroy(struct activity *activity);

/** Announces the ledger's next cell. @test is the number of a run, or 0. */
void activity_add_cell(struct activity *activity, const struct trace_thread *thread, uint32_t test);

/** Notes that @cell holds @bytes more. */
void activity_change(struct activity *activity, int64_t now_ns, uint32_t cell, int64_t bytes);
void activity_acquire(struct activity *activity, int64_t now_ns, uint32_t cell,
		      struct weight weight);
/** Adds to a figure of the blocks that @cell allocated at @birth_ns. */
void activity_amend(struct activity *activity, int64_t birth_ns, uint32_t cell,
		    enum activity_column column, int64_t amount);

/** Comes before any of the functions below. */
void activity_finish(struct activity *activity, int64_t end_ns);

uint32_t activity_slice_count(const struct activity *activity);
const struct activity_slice *activity_slice(const struct activity *activity, uint32_t index);
/** When a slice begins, from the start of the trace. The one after the last begins past its end. */
uint64_t activity_edge_ns(const struct activity *activity, uint32_t index);
/** Of struct activity_track. */
const GArray *activity_tracks(const struct activity *activity);
