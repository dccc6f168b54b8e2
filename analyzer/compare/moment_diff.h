/* What changed in the live heap between two moments of one trace. */
#pragma once

#include "analyzer/format/format.h"

/** Errors stay in @out. @report has two moments. */
typedef void (*moment_diff_writer)(const struct report *report,
				   const struct format_options *options, FILE *out);

moment_diff_writer moment_diff_format_find(const char *name, GError **error);
