/* The cells of an HTML report. Each sums the ledger's cells of one site, thread and test. */
#pragma once

#include "analyzer/report/sites.h"

struct html_cell {
	/** One of the ledger's cells that it sums, and the page's site. */
	uint32_t sample;
	uint32_t site;
};

struct html_cells {
	const struct site_table *table;
	/** Of struct html_cell. */
	GArray *list;
	/** By the ledger's cell. */
	uint32_t *cell_of;
	/** By the page's cell, for adding up. It is all zeroes between uses. */
	uint64_t *sums;
};

/** @page_site_of goes by the table's site. */
void html_cells_init(struct html_cells *cells, const struct site_table *table,
		     const uint32_t *page_site_of);
void html_cells_deinit(struct html_cells *cells);

/**
 * Sets @items, of struct activity_item, to one column of one slice by the page's cells. So that
 * equal views cost nothing, an excess is given less that of the next wider view.
 */
void html_cells_collect(const struct html_cells *cells, uint32_t slice, enum activity_column column,
			GArray *items);
