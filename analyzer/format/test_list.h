/* A report's tests, in the text report and in JSON. Each writes nothing if there are none. */
#pragma once

#include "analyzer/format/format.h"
#include "analyzer/format/json_report.h"

void test_list_print_text(FILE *out, const struct report *report,
			  const struct format_options *options);
void test_list_write_json(struct json_report *writer);
