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

struct follower_options {
	/** It need not exist yet. */
	const char *folder;
	/** Whether its files are to take no room for what has been read. */
	bool frees_read;
	/** Whether the reader may forget threads that have long been silent, with their names. */
	bool forgets_threads;
};

struct follower *follower_create(struct reader *reader, const struct follower_options *options);
void follower_destroy(struct follower *follower);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Follower, follower_destroy)

/**
 * Reads a bounded part of what is new. Once the recording @has_ended, call it until nothing more is
 * ready, and then finish the reader.
 * With `frees_read` it fails where the reading has fallen a gibibyte behind.
 */
bool follower_step(struct follower *follower, bool has_ended, struct follower_progress *progress,
		   GError **error);
