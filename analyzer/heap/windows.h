/*
 * Windows: the stretches of a thread between two events of its own. Keeps what happens in them by
 * group of stacks, and the longest ones in detail. Its size does not depend on how many there are.
 *
 * Nested pairs make one window, the outermost. An end with no begin is ignored. A window with no
 * end lasts until its process ends, and has no duration. Where both bounds are the same event,
 * each one ends a window and begins the next.
 */
#pragma once

#include "analyzer/heap/distribution.h"
#include "analyzer/heap/figures.h"
#include "analyzer/heap/selection.h"

#define WINDOW_EXAMPLES 4

/** What one group, or all, did. In an open window, counts are fixed-point. */
struct window_use {
	uint32_t group;
	uint64_t allocations;
	uint64_t bytes;
	uint64_t frees;
	/** Those of the frees whose block was not allocated in a counted window. */
	uint64_t outside_frees;
};

/** Where a window's thread was taken off the CPU. */
struct window_wait {
	uint32_t kernel_stack;
	uint64_t count;
	uint64_t time_ns;
};

struct window_id {
	/** Its place among all windows, from 0, skipped ones included. */
	uint64_t index;
	/** The first integer field of its begin event. */
	int64_t number;
};

struct window {
	const struct trace_thread *thread;
	const char *thread_name;
	struct window_id id;
	int64_t begin_ns;
	uint64_t duration_ns;
	/** The stack of its begin event, or STACK_NONE. */
	uint32_t stack;
	struct window_use total;
	/** Of struct window_use, one for each group that did something. */
	GArray *uses;
	/** Of struct window_wait. */
	GArray *waits;
};

/** How often one group allocated, or freed. */
struct window_spread {
	uint64_t total;
	/** In how many windows, and the least and the most in one of those. */
	uint64_t windows;
	uint64_t min;
	uint64_t max;
	/** The first of those windows. */
	struct window_id examples[WINDOW_EXAMPLES];
};

struct window_group {
	struct window_spread allocations;
	struct window_spread frees;
	uint64_t bytes;
	uint64_t max_bytes;
	uint64_t outside_frees;
};

struct window_event {
	const char *name;
	const char *label;
};

struct windows {
	/** Those counted, of which `unclosed` had no end. */
	uint64_t count;
	uint64_t unclosed;
	uint64_t skipped;
	uint64_t nested;
	uint64_t stray_ends;
	/** Whether windows go by their begin events' numbers: all have one, and they rise. */
	bool are_numbered;
	/** Whether the trace has the scheduler's events. */
	bool has_switches;
	/** Whether a selected thread has windows of its own. */
	bool has_selected_owner;
	/** Of struct window_group, by group. May be shorter. */
	GArray *groups;
	/** Of struct window *, the longest first. */
	GPtrArray *slowest;
	/** Over the windows that ended. */
	struct distribution durations;
	struct distribution allocations;
	struct distribution bytes;
	struct distribution frees;
	/** Of interned names: the threads that had a window or worked in one. */
	GPtrArray *thread_names;
	/** Of struct window_event: the first few other events, to suggest in a message. */
	GArray *other_events;

	const struct selector *selector;
	const char *begin_event;
	const char *end_event;
	const char *label;
	const char *switch_event;
	/** Of struct open_window *, by thread; and those of them that are open, oldest first. */
	GPtrArray *by_thread;
	GPtrArray *open;
	int64_t last_number;
};

struct open_window;

/** @selector's selection has window events. It is borrowed. */
struct windows *windows_create(const struct selector *selector);
void windows_destroy(struct windows *windows);

/** Takes a RECORD_EVENT that has a thread. */
void windows_take_event(struct windows *windows, const struct record *record,
			const struct thread_verdict *verdict);

/** Returns the counted window that @thread now works in, or NULL. */
struct open_window *windows_find(struct windows *windows, const struct trace_thread *thread,
				 const struct thread_verdict *verdict);

void window_add_allocation(struct open_window *window, uint32_t group, struct weight weight);
void window_add_free(struct open_window *window, uint32_t group, uint64_t count, bool is_outside);

/** Ends the open windows of @process, or all if it is NULL. */
void windows_abandon(struct windows *windows, const struct trace_process *process);

/** The medians over the windows that ended. */
struct window_use windows_typical(const struct windows *windows);

/** The number by which the user knows a window. */
static inline int64_t windows_number(const struct windows *windows, struct window_id id)
{
	/* One number alone does not show that the field counts windows. */
	return windows->are_numbered && windows->count + windows->skipped > 1 ? id.number
									      : (int64_t)id.index;
}
