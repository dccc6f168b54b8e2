/* Runs a command, or follows a running process, inside an LTTng session of its own. */
#pragma once

#include "analyzer/record/recording_options.h"

/**
 * Fails, with a RECORD_ERROR, only before anything was recorded, and then leaves nothing behind.
 * Takes over the process's signals and children for good, and closes its descriptors but standard
 * error.
 */
bool recording_run(const struct recording_options *options, struct recording_summary *summary,
		   GError **error);
