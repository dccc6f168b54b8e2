/*
 * What the reader could not see. A finding that recurs, in many processes or streams, is spelled
 * out a few times and then only counted, so that the warnings stay few for any trace.
 */
#pragma once

#include "analyzer/base/warning_list.h"
#include "analyzer/trace/record.h"

enum finding {
	FINDING_EVENTS_LOST,
	FINDING_OPERATIONS_LOST,
	FINDING_DAMAGE,
	FINDING_DAMAGED_EVENTS,
	FINDING_BAD_INDEX,
	FINDING_MISSING_STACKS,
	FINDING_MISSING_MODULES,
	FINDING_MISSING_CONTEXT,
	FINDING_LATE,
	FINDING_UNFINISHED,
	FINDING_UNTRACED_PROGRAM,
	FINDING_DELAYED,
	FINDING_DISORDER,
	FINDING_NOTICE,
	FINDING_LOSSY_NOTICE,
	FINDING_COUNT,
};

struct findings {
	struct warning_list warnings;
	/** Those of them that say why operations may be missing. */
	struct warning_list gaps;
	uint64_t counts[FINDING_COUNT];
};

void findings_init(struct findings *findings);
void findings_deinit(struct findings *findings);

/** With a @process, the message follows its name and pid, and a lossy finding marks it. */
void findings_add(struct findings *findings, enum finding finding, struct trace_process *process,
		  const char *format, ...) G_GNUC_PRINTF(4, 5);

/** Adds what the provider or `ustack record` had to say, under its own warning @kind. */
void findings_relay(struct findings *findings, struct trace_process *process, const char *kind,
		    bool lossy, const char *message);

/** Adds a warning for each finding that was only counted. */
void findings_finish(struct findings *findings);

static inline const char *plural_ending(uint64_t count)
{
	return count == 1 ? "" : "s";
}
