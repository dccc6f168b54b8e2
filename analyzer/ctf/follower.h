/*
 * Feeds a reader from the folder of a recording that is still going on.
 *
 * Each processor has a stream of its own, which LTTng writes out on a timer, and not at all while
 * it is empty. So nothing says that all streams have reached some time. That is taken to be so once
 * a later packet has been there for two periods of the timer.
 */
#pragma once

#include "analyzer/ctf/reader.h"

/** How often the session must write its buffers out. */
#define FOLLOWER_FLUSH_PERIOD_MS 150

struct follower_progress {
	/** Whether the recording has written anything. */
	bool has_begun;
	/** Whether more is ready to be read at once, and how far the reading is behind. */
	bool has_more;
	uint64_t behind_ns;
	/** The trace's time up to which it has been read. */
	int64_t time_ns;
	/** Whether operations are known to be missing so far. */
	bool has_gaps;
};

typedef struct follower Follower;

/** @folder need not exist yet. With @frees_read its files take no room for what has been read. */
struct follower *follower_create(struct reader *reader, const char *folder, bool frees_read);
void follower_destroy(struct follower *follower);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Follower, follower_destroy)

/**
 * Reads a bounded part of what is new. Once the recording @has_ended, call it until nothing more is
 * ready, and the reader is then finished.
 */
bool follower_step(struct follower *follower, bool has_ended, struct follower_progress *progress,
		   GError **error);
