/* The figures that an HTML report has for each cell, under their names in the JSON report. */
#pragma once

#include "analyzer/report/report.h"

/** For a figure that is not known by the time of allocation. */
#define NO_COLUMN ACTIVITY_COLUMN_COUNT

struct html_figure {
	const char *name;
	/** Its place in struct figures. */
	size_t offset;
	enum activity_column column;
	/** Whether it counts blocks, which the activity does in fixed point. */
	bool is_count;
	/** Whether only the heap's activity has that column. */
	bool is_dated_by_heap;
	/** Whether it means anything in one of @report's tables. NULL says that it always does. */
	bool (*is_known)(const struct report *report, const struct site_table *table);
};

/** Ends with one that has no name. */
extern const struct html_figure html_figures[];

static inline uint64_t html_figure_of(const struct html_figure *figure,
				      const struct figures *figures)
{
	return G_STRUCT_MEMBER(uint64_t, figures, figure->offset);
}

static inline bool html_figure_is_known(const struct html_figure *figure,
					const struct report *report, const struct site_table *table)
{
	return !figure->is_known || figure->is_known(report, table);
}
