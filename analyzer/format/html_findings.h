/* The lists at the top of an HTML report: what the analysis found out, beyond sums of figures. */
#pragma once

#include "analyzer/format/html_stacks.h"
#include "analyzer/report/report.h"

/** Writes the member `findings`, the most telling first. */
void html_findings_write(struct json_writer *json, struct html_stacks *stacks,
			 const struct report *report);
