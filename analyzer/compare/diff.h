/* What changed between two runs, by call path. */
#pragma once

#include "analyzer/compare/diff_side.h"
#include "analyzer/format/format.h"

struct diff_format {
	const char *name;
	void (*write)(const struct diff_side *before, const struct diff_side *after,
		      const struct format_options *options, FILE *out);
};

const struct diff_format *diff_format_find(const char *name, GError **error);
