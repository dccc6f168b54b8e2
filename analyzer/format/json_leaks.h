/* What is leaked, and what keeps the rest, in the JSON report. */
#pragma once

#include "analyzer/format/json_report.h"

/** Writes the member `kept_by` of one of the heap's sites, if it has reachable blocks. */
void json_leaks_write_keepers(struct json_report *writer, uint32_t site);
/** Writes the report's member `leaks`, if it has a census. */
void json_leaks_write(struct json_report *writer);
