/* The parts of a report that come of `record --probe` and `--slow`, and of kernel events. */
#pragma once

#include "analyzer/format/format.h"
#include "analyzer/format/json_report.h"

void calls_write_json(struct json_report *writer);
void calls_print_text(FILE *out, const struct report *report, const struct format_options *options);
