/* Runs a recording, and shows its standings as it goes: on a screen, or once a second as text. */
#pragma once

#include "analyzer/report/analysis.h"
#include "analyzer/top/recorder.h"
#include "analyzer/top/standings.h"

struct viewer_options {
	/** For `ustack record`. NULL-terminated. */
	char *const *record_arguments;
	bool is_batch;
	/** How many lines a batch shows. */
	guint count;
	enum standing_order order;
	/** 0 has no end. */
	uint64_t duration_ns;
};

/**
 * Returns when the user has quit or the time is up, or in a batch when the recording is over. The
 * recorder has then ended, and on success the reader of the live @analysis is finished. Sets
 * @has_begun if anything was recorded.
 */
bool viewer_run(const struct viewer_options *options, struct recorder *recorder,
		struct analysis *analysis, bool *has_begun, GError **error);
