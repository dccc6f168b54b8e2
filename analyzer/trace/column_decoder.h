/* Reads a batch in columns, a few operations at a time. Nothing in it is trusted. */
#pragma once

#include <stddef.h>

#include "analyzer/trace/column_format.h"

struct column_site {
	uint64_t size, detail;
	uint32_t stack, type;
};

/** It needs no setting up. Only as much of it is touched as a batch needs. */
struct column_decoder {
	/** How far each column has been read, and where it ends. */
	const uint8_t *at[COLUMN_COUNT], *ends[COLUMN_COUNT];
	uint32_t ticks, done, count, site_count;
	uint64_t time;
	struct column_trail trails[2];
	/** The `ptr` of each operation so far. */
	uint64_t pointers[COLUMNS_MAX_OPS];
	/** By number. Site 0 has the stack 0. */
	struct column_site sites[1 + COLUMNS_MAX_OPS];
};

/**
 * Begins on the @count operations in @data, which is a header and the columns. It must last, and be
 * followed by COLUMNS_SPARE_BYTES that may be read. Returns false if the batch is damaged.
 */
bool column_decoder_open(struct column_decoder *decoder, const uint8_t *data, size_t size,
			 uint32_t count, uint64_t begin);

/**
 * Decodes the next @count operations, which must be left, into @ops. Their times start at the
 * batch's begin and never fall. Returns false if the batch is damaged.
 */
bool column_decoder_read(struct column_decoder *decoder, uint32_t count, struct wire_op *ops);
