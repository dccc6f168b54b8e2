/*
 * The packets of a stream file, by the index that LTTng writes beside it or else by their own
 * headers. It shows what a damaged stream once held.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct indexed_packet {
	uint64_t offset;
	uint64_t size;
	/** How many of its bytes are not padding. */
	uint64_t content_size;
	uint64_t stream_class_id;
	/** UINT64_MAX in an index that is too old to have it. */
	uint64_t stream_id;
	/** Whether the packet's header is absurd or contradicts the index. */
	bool is_damaged;
};

/**
 * Returns the struct indexed_packet of the stream @name in @folder, which are none where it has no
 * index. Returns NULL if they do not follow one another, as Babeltrace takes for granted.
 */
GArray *packet_index_load(const char *folder, const char *name, bool checks_headers);

/** Whether the streams @names in @folder have LTTng's packet headers, the only kind checked. */
bool packet_index_applies(const char *folder, const GPtrArray *names);

/** Returns the struct indexed_packet that the headers of such a stream give. They cover all of it.
 */
GArray *packet_index_recover(const char *folder, const char *name);

/** Whether one of @packets, which may be NULL, from @first up to @end is damaged. */
bool packet_index_shows_damage(const GArray *packets, guint first, guint end);

/** The size of the stream file that @packets describe. */
uint64_t packet_index_bytes(const GArray *packets);
