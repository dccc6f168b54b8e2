/* Asks the reader whether a finished recording is complete, so that all commands say the same. */
#pragma once

#include <stdint.h>

enum verdict {
	/** The trace is at a relay daemon, or would take too long to read. */
	VERDICT_UNKNOWN,
	VERDICT_COMPLETE,
	VERDICT_INCOMPLETE,
};

/** A larger trace is left to the report: skimming it would add much to the recording's time. */
#define VERDICT_MAX_MIB 8

/** Skims the trace of @bytes in @folder, and gives @notify its first gaps. */
enum verdict verdict_reach(const char *folder, uint64_t bytes, void (*notify)(const char *message));
