/* A ledger's cells, merged into sites by their resolved frames, and into the lines to blame. */
#pragma once

#include "analyzer/heap/ledger.h"
#include "analyzer/report/measure.h"
#include "analyzer/report/suppressions.h"

/** One distinct stack, over all threads and processes. */
struct site {
	/** Read these with site_figures(). Where one cell has them all, they are not copied. */
	union {
		const struct cell *only_cell;
		struct figures *sum;
	};
	/** Its place in `lines`, and the next site of that line or ID_NONE. */
	uint32_t line;
	uint32_t next_in_line;
	/** Walk it with frame_cursor_at(). */
	uint32_t stack : STACK_ID_BITS;
	/** An enum wire_op_type: the allocator that it calls. */
	uint32_t op_type : 6;
	/** The selection's group. */
	uint32_t group : STACK_ID_BITS;
	bool has_sum : 1;
	bool is_truncated : 1;
	/** Its unfreed blocks are suppressed, and left out of every figure for unfreed memory. */
	bool is_suppressed : 1;
	/** Some of its unfreed blocks may have been freed where the trace does not show it. */
	bool is_unfreed_uncertain : 1;
};

/** The sites that are blamed on one line. */
struct line {
	struct figures figures;
	/** NULL for the sites that have no stack. */
	const struct report_frame *frame;
	uint32_t first_site;
	uint32_t site_count;
};

struct site_table {
	const struct ledger *ledger;
	struct figures total;
	uint64_t suppressed_bytes;
	uint64_t suppressed_blocks;
	/** Of struct site and struct line, in order of first allocation. */
	GArray *sites;
	GArray *lines;
	/** By the ledger's cell, which is what its history goes by. */
	uint32_t *site_of_cell;
	/** Of const char *: the thin wrappers that passed the blame on, in order of first use. */
	GPtrArray *thin_wrappers;
};

/** @suppressions may be NULL. Unless @is_complete, no unfreed block is certain. */
void site_table_init(struct site_table *table, const struct ledger *ledger,
		     struct resolver *resolver, const struct suppressions *suppressions,
		     bool is_complete);
void site_table_deinit(struct site_table *table);

static inline struct site *site_at(const struct site_table *table, uint32_t site)
{
	return &g_array_index(table->sites, struct site, site);
}

static inline struct line *line_at(const struct site_table *table, uint32_t line)
{
	return &g_array_index(table->lines, struct line, line);
}

static inline void site_add_to(struct figures *sum, const struct site *site)
{
	if (site->has_sum)
		figures_add(sum, site->sum);
	else
		cell_add_to(sum, site->only_cell);
}

static inline struct figures site_figures(const struct site *site)
{
	struct figures figures = {0};

	site_add_to(&figures, site);
	return figures;
}

static inline uint64_t site_measure(const struct site *site, enum measure measure)
{
	struct figures figures = {0};

	if (site->has_sum)
		return measure_of(site->sum, measure);
	cell_add_to(&figures, site->only_cell);
	return measure_of(&figures, measure);
}

/** Adds to @sum a cell's figures, less what is suppressed. */
void site_table_add_cell_to(struct figures *sum, const struct site_table *table, uint32_t cell);
/** A cell's figures, less what is suppressed. */
struct figures site_table_cell_figures(const struct site_table *table, uint32_t cell);
