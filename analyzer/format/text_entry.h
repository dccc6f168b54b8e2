/* One entry of the text report's lists: a line, what it calls, and its callers or whole stacks. */
#pragma once

#include "analyzer/format/text.h"

/** What the entries of one list share. */
struct ranking {
	FILE *out;
	struct resolver *resolver;
	const struct site_table *table;
	enum measure measure;
	const struct format_options *options;
	/** By site, what ranks the callers in place of the measure, or NULL. */
	const uint64_t *site_bytes;
	/** By stack: where in its list a climber that stood there was last put. Only a hint. */
	uint32_t *climber_places;
	/** By caller_line(), for callers_rank(). All are 0 between its calls. */
	uint64_t *line_sums;
};

struct ranking ranking_make(FILE *out, const struct report *report, const struct site_table *table,
			    enum measure measure, const struct format_options *options,
			    const uint64_t *site_bytes);
void ranking_deinit(struct ranking *ranking);

/** Prints @line after the columns in @text, and @remark after it. */
void text_print_entry(const struct ranking *ranking, const struct line *line, GString *text,
		      const char *remark);
