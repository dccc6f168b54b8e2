/* A diff as one HTML file. */
#pragma once

#include "analyzer/compare/diff_side.h"
#include "analyzer/format/format.h"

void diff_html_write(const struct diff_side *before, const struct diff_side *after,
		     const struct format_options *options, FILE *out);
