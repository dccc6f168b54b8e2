/* Warns of what only a report's frames reveal. */
#pragma once

#include "analyzer/report/report.h"

/** Modules without symbols and stacks that were cut, with how many allocations each affects. */
void report_warn_of_stacks(struct report *report);
