/* Whether resident memory is far above the live heap, and what would most likely close the gap. */
#pragma once

#include "analyzer/report/report.h"

/** Returns the process whose gap is the largest, or NULL if none has a large one. */
const struct report_process *resident_gap_find(const struct report *report);

/** Whether free heap is the largest part of what @parts has beside the live heap. */
bool resident_gap_is_free_heap(const struct resident_parts *parts);

/** Returns a few sentences, with line breaks, on the largest part of @entry's gap. */
const char *resident_remedy(const struct report *report, const struct report_process *entry);
