/*
 * What the encoder and the decoder of a batch in columns must agree on. Each part of an operation
 * goes to a column of its own, in whole bytes, so that a loop in the program becomes a repeat that
 * zstd can find. docs/trace-format.md has the layout.
 */
#pragma once

#include "provider/wire/packed_model.h"

#define COLUMNS_MAX_OPS 16384
/** Of all columns and their header, before they are compressed. */
#define COLUMNS_MAX_BYTES (96 << 10)
/** How far either side may touch memory past the end of a column. */
#define COLUMNS_SPARE_BYTES 32

enum column {
	/** Four LEB128 numbers for each new site. */
	COLUMN_DEFINITIONS,
	/** An LEB128 number for each operation: its site's, from 1, or 0 for a new one. */
	COLUMN_SITES,
	/** A token for each operation, and the low bytes of the numbers that do not fit theirs. */
	COLUMN_TIMES,
	COLUMN_TIME_BYTES,
	/** Likewise for each pointer. A token has an enum column_pointer in its top two bits. */
	COLUMN_POINTERS,
	COLUMN_POINTER_BYTES,
	COLUMN_COUNT,
};

/** Comes before the columns, in little-endian. */
struct column_header {
	/** Times are counted in this many ticks of the clock. */
	uint32_t ticks;
	uint32_t sizes[COLUMN_COUNT];
};

/** How a pointer is given. Releases and all other operations each have a base and a place. */
enum column_pointer {
	/** It is the `ptr` of the operation this many back, less one. */
	COLUMN_POINTER_RECENT,
	/** It is the `ptr` of the operation at this zigzag distance from the place. */
	COLUMN_POINTER_STEP,
	/** It is at this zigzag distance from the base, in COLUMN_ALIGNMENT or in bytes. */
	COLUMN_POINTER_ALIGNED,
	COLUMN_POINTER_UNALIGNED,
};

#define COLUMN_ALIGNMENT_BITS 4
#define COLUMN_ALIGNMENT (1 << COLUMN_ALIGNMENT_BITS)

/*
 * A token has two bits that count the number's low bytes, above the number's remaining top bits.
 * With all of its bits set, it stands for eight low bytes.
 */
#define COLUMN_TIME_TOP_BITS 6
#define COLUMN_POINTER_TOP_BITS 4
#define COLUMN_POINTER_KIND_SHIFT (2 + COLUMN_POINTER_TOP_BITS)

static inline unsigned column_widest_token(unsigned top_bits)
{
	return (4U << top_bits) - 1;
}

static inline bool column_is_release(uint32_t type)
{
	return (1U << WIRE_OP_FREE | 1U << WIRE_OP_REALLOC_RELEASE) >> type & 1;
}

/** What the pointers of one sort of operation are given against. */
struct column_trail {
	uint64_t base;
	/** The index of an earlier operation. */
	uint64_t place;
};
