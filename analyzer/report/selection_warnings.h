/* Warns where what the user asked for is not in the trace. */
#pragma once

#include "analyzer/report/report.h"

/** Nothing recorded, frees missed, names that match nothing, windows absent or unmatched. */
void report_warn_of_selection(struct report *report);
