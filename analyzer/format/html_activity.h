/* The time axis of an HTML report: what its cells did and held in each slice. */
#pragma once

#include "analyzer/format/html_cells.h"
#include "analyzer/format/json_writer.h"
#include "analyzer/report/report.h"

/** Writes the member `activity` for one kind of memory, whose ledger has kept it. */
void html_activity_write(struct json_writer *json, const struct report *report,
			 const struct html_cells *cells);
