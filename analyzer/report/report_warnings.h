/* Adds to a report's warnings and notes what only its figures and frames reveal. */
#pragma once

#include "analyzer/report/report.h"

/** Nothing recorded, frees missed, names that match nothing, windows absent or unmatched. */
void report_warn_of_selection(struct report *report);

/** Modules without symbols and stacks that were cut, with how many allocations each affects. */
void report_warn_of_stacks(struct report *report);
