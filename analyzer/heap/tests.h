/*
 * Tests: the stretches of a process between ustack_test_begin() and ustack_test_end(), on all of
 * its threads. A test's allocations have cells of their own in the heap's ledger. This adds what
 * the ledger cannot know: each test's own peak, and what was left when it ended.
 *
 * Pairs that nest on one thread make one test, the outermost. An end with no begin is ignored.
 */
#pragma once

#include "analyzer/heap/figures.h"
#include "analyzer/heap/selection.h"

/** One run of a test. A name has several if it is repeated, or runs in several processes. */
struct test_run {
	/** Interned. */
	const char *name;
	const struct trace_process *process;
	/** Its place in `runs` plus one, as a cell has it. */
	uint32_t number;
	/** The most that it held at once, of the blocks that it allocated. */
	uint64_t peak_bytes;
	bool has_ended;
	/** Whether several threads allocated in it, so that its peak depends on their timing. */
	bool has_threads;

	const struct trace_thread *allocator;
	uint64_t live_bytes;
	uint64_t peak_epoch;
};

/** A cell's part in its test. */
struct test_share {
	/** What it holds, or held when the test ended. Blocks are fixed-point. */
	struct weight live;
	uint64_t peak_bytes;
	uint64_t peak_epoch;
};

struct tests {
	/** Of struct test_run *: the selected ones, in order of their beginning. */
	GPtrArray *runs;
	/** How often a test began while another thread of its process had one open. */
	uint64_t overlaps;
	/** The names of the first few tests, selected or not, to suggest in a message. */
	GPtrArray *names;

	struct selector *selector;
	/** Of struct test_process, by the index of the process. */
	GArray *processes;
	/** Of const struct trace_process *: those in a test now, and those that tests started. */
	GPtrArray *parents;
	/** Of uint32_t, by thread: how many set-up marks it has open. */
	GArray *setup_depths;
	/** Of struct test_share, by cell. */
	GArray *shares;
	/** By stack: 0 if not yet asked, or one more than the selection's `is_tests_own`. */
	GByteArray *verdicts;
};

/** Whether @record is the mark that begins a test. */
bool record_begins_test(const struct record *record);

/** @selector is borrowed. */
struct tests *tests_create(struct selector *selector);
void tests_destroy(struct tests *tests);

/** Takes any record that has a process and is no operation. */
void tests_take(struct tests *tests, const struct record *record, bool is_process_selected);

/** Returns the test whose own work the operation @record is, or NULL. */
struct test_run *tests_find(struct tests *tests, const struct record *record);

/** @cell is one of @run's. */
void tests_acquire(struct tests *tests, struct test_run *run, uint32_t cell,
		   const struct trace_thread *thread, struct weight weight);
/** @cell is one of the run with this @number, which may have ended. */
void tests_release(struct tests *tests, uint32_t number, uint32_t cell, struct weight weight);

/** Returns @cell's part in @run, with its `peak_bytes` settled. */
struct test_share tests_share(const struct tests *tests, const struct test_run *run, uint32_t cell);

/**
 * Whether a test started @process, directly or not, and it has no tests of its own. A death test's
 * child is one: nothing that it does counts for a test, and it is expected to die. @tests may be
 * NULL.
 */
bool tests_have_started(const struct tests *tests, const struct trace_process *process);
