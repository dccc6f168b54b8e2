/* The times of --at: one for a report, and two for a diff. */
#pragma once

#include "analyzer/base/spelling.h"
#include "analyzer/report/report.h"

/** Sets the moments of @selection from @texts, which is NULL or must have @count of them. */
bool moments_parse(char *const *texts, guint count, struct selection *selection, GError **error);

/** Fails if a moment lies after the end of the trace. */
bool moments_check(const struct report *report, GError **error);

/** Whether the figures have `live_bytes` and `live_blocks`. They are of the last moment. */
static inline bool report_has_moment(const struct report *report)
{
	return report->profile->selector.selection.moment_count > 0;
}

/** The time of the moment @index, from the start of the trace. */
uint64_t moment_offset_ns(const struct report *report, guint index);

/** "at 1.50 s", or "at the end", which is also what a report without moments is about. */
struct spelling moment_spell(const struct report *report, guint index);
