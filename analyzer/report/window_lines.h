/* What each line did in the windows, for the formats that show them. */
#pragma once

#include "analyzer/report/report.h"

enum window_line_kind {
	LINE_IN_EVERY_WINDOW,
	LINE_IN_SOME_WINDOWS,
	LINE_ONLY_FREES,
};

/** One line, as called from one other. */
struct window_line {
	enum window_line_kind kind;
	uint32_t group;
	const struct window_group *use;
	/** Of its allocations, or of its frees if it has none. */
	const struct window_spread *spread;
	struct figures figures;
	/** Its busiest stack, and that stack's blame. */
	uint32_t stack;
	struct blame blame;
	/** Of const struct site *, the busiest first. Empty if it only frees. */
	GPtrArray *sites;
};

/** Returns an array of struct window_line, by kind and then source line. The caller owns it. */
GArray *window_lines_collect(const struct report *report);

enum slow_verdict {
	/** The trace has no allocations to judge by. */
	SLOW_UNKNOWN,
	SLOW_NOT_ALLOCATION,
	/** It called the allocator more than usual, but far too little to fill the extra time. */
	SLOW_HARDLY_ALLOCATION,
	SLOW_MAYBE_ALLOCATION,
};

/** Whether allocation sets @window apart from a typical one. */
enum slow_verdict window_judge(const struct report *report, const struct window *window);
