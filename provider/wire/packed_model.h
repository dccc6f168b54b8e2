/*
 * What the encoder and the decoder of a batch must agree on. Both keep this history, starting
 * afresh in each batch, and code each operation against it. docs/trace-format.md has the layout.
 */
#pragma once

#include <stdbool.h>

#include "wire/wire.h"

/** The first two bits of an operation: how its type, stack, size and detail are given. */
enum packed_form {
	/** A free with no stack. */
	PACKED_PLAIN_FREE,
	/** The site that followed the previous site the last time. */
	PACKED_EXPECTED_SITE,
	PACKED_KNOWN_SITE,
	PACKED_NEW_SITE,
};

/** The first two bits of a pointer. */
enum packed_pointer {
	PACKED_VERY_RECENT,
	PACKED_RECENT,
	PACKED_NEARBY,
	PACKED_FAR,
};

#define PACKED_TYPE_BITS 4
#define PACKED_SITE_BITS 8
#define PACKED_VERY_RECENT_BITS 3
#define PACKED_RECENT_BITS 8
#define PACKED_NEARBY_BITS 11
#define PACKED_LENGTH_BITS 6

#define PACKED_SITES (1U << PACKED_SITE_BITS)
#define PACKED_POINTERS (1U << PACKED_RECENT_BITS)

/**
 * A number is two bits that pick one of three widths, given here a byte each, then the number.
 * The fourth choice is followed by the width less one, in PACKED_LENGTH_BITS.
 */
#define PACKED_WIDTHS(first, second, third) ((first) | (second) << 8 | (third) << 16)
#define PACKED_TIME_WIDTHS PACKED_WIDTHS(6, 8, 11)
#define PACKED_COARSE_TIME_WIDTHS PACKED_WIDTHS(2, 4, 7)
#define PACKED_STACK_WIDTHS PACKED_WIDTHS(4, 10, 16)
#define PACKED_SIZE_WIDTHS PACKED_WIDTHS(0, 7, 12)

/** In a batch whose first bit is set, times are counted in this many ticks of the clock. */
#define PACKED_COARSE_TICKS 32

struct packed_site {
	uint64_t size;
	uint64_t detail;
	uint32_t stack;
	uint8_t type;
	/** The index of the site that came after this one last. */
	uint8_t successor;
};

struct packed_history {
	/** Site N is at N modulo the size. Site 0 is all zeroes, and starts as the previous one. */
	struct packed_site sites[PACKED_SITES];
	/** Likewise. Nothing may refer to more of them than there have been. */
	uint64_t pointers[PACKED_POINTERS];
};

/** Whether a type codes its `other`, as a second pointer. */
static inline bool packed_has_other(uint32_t type)
{
	return (1U << WIRE_OP_REALLOC | 1U << WIRE_OP_POSIX_MEMALIGN | 1U << WIRE_OP_MMAP |
		1U << WIRE_OP_MREMAP) >>
		       type &
	       1;
}

/** Whether the batch from @first on starts with times that are multiples of PACKED_COARSE_TICKS. */
static inline bool packed_times_look_coarse(const struct wire_op *ops, uint32_t mask,
					    uint32_t first, uint32_t count)
{
	uint64_t time_bits = 0;

	/* A coarse batch ends at the first time that is not, so a few are enough to tell. */
	for (uint32_t i = 0; i < count && i < 8; i++)
		time_bits |= ops[(first + i) & mask].time;
	return time_bits % PACKED_COARSE_TICKS == 0;
}

/** Writes an unsigned LEB128 number, and returns its end. */
static inline uint8_t *packed_varint_put(uint8_t *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = value | 0x80;
	*at++ = value;
	return at;
}

/** Reads one, and moves @at past it. Fails at @end. */
static inline bool packed_varint_take(const uint8_t **at, const uint8_t *end, uint64_t *value)
{
	*value = 0;
	for (unsigned shift = 0; shift < 64 && *at < end; shift += 7) {
		uint64_t byte = *(*at)++;

		*value |= (byte & 0x7f) << shift;
		if (byte < 0x80)
			return true;
	}
	return false;
}

static inline uint64_t packed_zigzag(uint64_t difference)
{
	return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t packed_unzigzag(uint64_t code)
{
	return code >> 1 ^ -(code & 1);
}

/** Codes a distance between pointers so that a small multiple of 8 is a small number. */
static inline uint64_t packed_distance_code(uint64_t difference)
{
	return packed_zigzag((uint64_t)((int64_t)difference >> 3)) | difference << 61;
}

static inline uint64_t packed_distance(uint64_t code)
{
	return packed_unzigzag(code & (UINT64_MAX >> 3)) << 3 | code >> 61;
}
