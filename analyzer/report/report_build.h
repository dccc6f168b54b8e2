/* Makes a report of a profile: its sites, its processes and its warnings. */
#pragma once

#include "analyzer/report/report.h"

/** Fills in all but the first four fields and `group_stacks`. @suppressions may be NULL. */
void report_build(struct report *report, struct keepers *keepers,
		  const struct suppressions *suppressions);
void report_deinit(struct report *report);
