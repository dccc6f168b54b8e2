/* The timeline of an HTML report: what the largest lines, processes and threads held. */
#pragma once

#include "analyzer/format/json_writer.h"
#include "analyzer/report/report.h"

/** Writes the member `history` for one kind of memory. */
void html_history_write(struct json_writer *json, const struct report *report,
			const struct site_table *table);
