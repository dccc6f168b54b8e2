/*
 * The fixed start of a packet as LTTng writes it. Babeltrace trusts it, and aborts or goes in
 * circles on some values, so it is checked first.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct packet_header {
	uint32_t magic;
	uint8_t uuid[16];
	uint32_t stream_class_id;
	uint64_t stream_id;
	uint64_t begin;
	uint64_t end;
	uint64_t content_bits;
	uint64_t packet_bits;
	uint64_t sequence;
	uint64_t events_discarded;
};

/**
 * Reads the header at @offset of a stream's @size @bytes, in either byte order. Returns false if
 * there is no magic number, or if LTTng cannot have written these values.
 */
bool packet_header_read(const char *bytes, size_t size, size_t offset,
			struct packet_header *header);

/** Returns the offset of the first header from @offset on that can be read, or else @size. */
size_t packet_header_find(const char *bytes, size_t size, size_t offset);
