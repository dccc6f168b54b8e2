/* The index that LTTng writes beside each stream file. It shows what a damaged stream once held. */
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
};

/**
 * Returns the struct indexed_packet of the stream @name in @folder, which are none where it has no
 * index. Returns NULL if they do not follow one another, as Babeltrace takes for granted.
 */
GArray *packet_index_load(const char *folder, const char *name);

/** The size of the stream file that @packets describe. */
uint64_t packet_index_bytes(const GArray *packets);
