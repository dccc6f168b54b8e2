/*
 * One CTF trace that LTTng is still writing. Babeltrace reads only what is whole and stands still,
 * so the packets that are due are copied to an excerpt: a small trace of their own.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/** Times are in cycles of the trace's clock. */
struct growing_stream {
	char *name;
	int fd;
	/** Its file in the excerpt, which is also Babeltrace's name for it. */
	char *copy;
	/** Where its first packet starts that is not all read, and where its whole packets end. */
	uint64_t read_offset;
	uint64_t whole_offset;
	/** The end of its last whole packet, and the time of its last event that has been read. */
	uint64_t whole_until;
	uint64_t read_until;
	uint64_t lost_events;
};

struct growing_trace {
	char *path;
	/** The excerpt's folder. */
	char *copy;
	/** Of struct growing_stream *. */
	GPtrArray *streams;
	/** The size of the last metadata that Babeltrace has accepted. */
	gsize metadata_bytes;
};

struct growing_trace *growing_trace_create(const char *path, GError **error);
void growing_trace_destroy(struct growing_trace *trace);

/** Finds the streams and the whole packets that are new. */
bool growing_trace_scan(struct growing_trace *trace, GError **error);

/** Returns @until, or an earlier time where an excerpt up to it would be large. */
uint64_t growing_trace_limit(const struct growing_trace *trace, uint64_t until);

/** Copies the metadata, if it has changed. @size is then its size, and otherwise 0. */
bool growing_trace_copy_metadata(const struct growing_trace *trace, gsize *size, GError **error);

/** Makes the excerpt hold the unread packets that begin by @until. Sets @has_any if there are any.
 */
bool growing_trace_copy_packets(const struct growing_trace *trace, uint64_t until, bool *has_any,
				GError **error);

/** Marks the packets that end by @until as read. */
void growing_trace_advance(struct growing_trace *trace, uint64_t until);

/** Gives the room of all that has been read back to the file system, which ruins the trace. */
bool growing_trace_free_read(const struct growing_trace *trace, GError **error);
