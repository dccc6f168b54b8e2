/* Whether a finished recording is complete, by the same rules as in the report and the gate. */
#pragma once

#include <stdint.h>

#include "analyzer/collector/control.h"

enum verdict {
	/** The trace is at a relay daemon, or would take too long to read. */
	VERDICT_UNKNOWN,
	VERDICT_COMPLETE,
	VERDICT_INCOMPLETE,
};

/** Takes the answer of a collector, and gives @notify its gaps. */
enum verdict verdict_adopt(const struct control_verdict *answer,
			   void (*notify)(const char *message));

/** A larger trace is left to the report: skimming it would add much to the recording's time. */
#define VERDICT_MAX_MIB 8

/** Without a collector: skims the trace of @bytes in @folder, and gives @notify its first gaps. */
enum verdict verdict_reach(const char *folder, uint64_t bytes, void (*notify)(const char *message));
