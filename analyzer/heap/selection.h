/* Which allocations are counted. A free from any thread at any time still ends a counted one. */
#pragma once

#include <glib.h>

#include "analyzer/trace/record.h"

/** The group of a stack that is not counted. */
#define GROUP_EXCLUDED (UINT32_MAX - 1)

#define MAX_MOMENTS 2
/** As a moment: each process's own end. */
#define MOMENT_END UINT64_MAX

/** All zeroes selects everything. Lists are NULL-terminated or NULL, and are borrowed. */
struct selection {
	/** Names, globs or numbers. A thread is matched by the name it has at the time. */
	const char *const *threads;
	const char *const *processes;
	/** Names or globs. Only these tests' own allocations are counted. */
	const char *const *tests;
	/** From the trace's first record. A `to_ns` of 0 is the end. */
	uint64_t from_ns;
	uint64_t to_ns;
	/** Times at which to note what is live, counted likewise, in order. They leave nothing out.
	 */
	uint64_t moments_ns[MAX_MOMENTS];
	uint32_t moment_count;
	/**
	 * For a live view: whether all threads and processes share their cells, so that new ones
	 * make no more. An ended process's blocks then count as freed, and no process has figures
	 * of its own.
	 */
	bool shares_cells;

	/** The events that bound a window, or NULL. */
	const char *begin_event;
	const char *end_event;
	/** If not NULL, only events with this label do. */
	const char *label;
	uint64_t skip;
	const char *const *also_threads;
	/** How many of the longest windows to keep in detail. */
	uint32_t slowest;
	/** Whether each ledger keeps its `activity`, for a report that selects afterwards. */
	bool keeps_activity;

	/**
	 * Sorts stacks into groups, numbered densely from 0, or excludes them. Figures by window
	 * are kept for each group. It is asked once a stack. NULL puts every stack in group 0.
	 */
	uint32_t (*classify)(uint32_t stack, void *data);
	/** Whether a stack counts for the test that is open. Asked once a stack. NULL says yes. */
	bool (*is_tests_own)(uint32_t stack, void *data);
	void *classify_data;
};

/** Whether @selection looks at neither names, events nor stacks, until a test begins. */
bool selection_is_blind(const struct selection *selection);

/** A list of patterns that remembers which of them ever matched. */
struct pattern_list {
	const char *const *patterns;
	guint count;
	bool *has_matched;
};

void pattern_list_init(struct pattern_list *list, const char *const *patterns);
void pattern_list_deinit(struct pattern_list *list);

/** Whether @matches holds for @subject and any pattern. */
bool pattern_list_match(struct pattern_list *list,
			bool (*matches)(const char *pattern, const void *subject),
			const void *subject);

/** @process is a struct trace_process. */
bool process_matches(const char *pattern, const void *process);

/** Adds the interned @name to @names, unless it is there or they are many. */
void thread_names_add(GPtrArray *names, const char *name);

/** Applies a selection to records, and remembers its answers. */
struct selector {
	struct selection selection;
	struct pattern_list threads;
	struct pattern_list processes;
	struct pattern_list tests;
	struct pattern_list also_threads;
	/** Whether some thread was both selected and an also-thread. */
	bool has_selected_helper;
	int64_t begin_ns;
	/** Of uint32_t, by stack: its group plus one, or 0 if not yet asked. */
	GArray *groups;
	/** Of interned names: the first few that threads had, to suggest in a message. */
	GPtrArray *thread_names;
};

/** What the selection says of a thread while it has this name. */
struct thread_verdict {
	const char *name;
	const char *process_name;
	bool is_process_selected;
	bool is_selected;
	bool is_also_thread;
};

void selector_init(struct selector *selector, const struct selection *selection);
void selector_deinit(struct selector *selector);

struct thread_verdict selector_judge(struct selector *selector, const struct trace_thread *thread);
/** For a selection that has `classify`. */
uint32_t selector_group(struct selector *selector, uint32_t stack);

static inline bool selector_has_time(const struct selector *selector, int64_t time_ns)
{
	uint64_t offset_ns = (uint64_t)time_ns - (uint64_t)selector->begin_ns;

	return offset_ns >= selector->selection.from_ns &&
	       offset_ns <= selector->selection.to_ns - 1;
}
