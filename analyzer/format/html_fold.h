/*
 * Keeps an HTML report small. Where there are too many stacks, the lightest lose their middles:
 * those of one line that share their outer frames become one site. No figure is dropped, so those
 * of lines, threads, processes and tests stay exact.
 */
#pragma once

#include "analyzer/format/html_cells.h"

struct html_site {
	/** One of the table's sites that it stands for. */
	uint32_t sample;
	/** How many those are, or 0 if it is one whole stack. */
	uint32_t folded_count;
	/** Its stack, or the outer part that is kept. */
	uint32_t stack;
	/** Whether the blamed frame is in that part. */
	bool has_line;
};

struct html_fold {
	/** Of struct html_site. */
	GArray *sites;
	struct html_cells cells;
};

struct html_fold_options {
	/** About how many numbers the page may spend on these stacks. */
	uint64_t budget;
	/** NULL, or by the table's site. Only sites of one group are folded together. */
	const uint32_t *groups;
};

/** What fits in about 7 MB. */
#define HTML_FOLD_BUDGET UINT64_C(1500000)

void html_fold_init(struct html_fold *fold, const struct site_table *table,
		    struct resolver *resolver, const struct html_fold_options *options);
void html_fold_deinit(struct html_fold *fold);
