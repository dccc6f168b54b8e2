/* Writes a batch as columns. */
#pragma once

#include <stddef.h>

#include "analyzer/trace/column_format.h"

/** The most that one operation adds to any column. */
#define COLUMN_MAX_OP_BYTES 26

struct column_site_hint {
	/** The site's number, or 0, and the operation that defined it. */
	uint16_t number, op;
};

/** Room to work in, of which little is ever touched. It needs no setting up. */
struct column_encoder {
	/** By hash. Only hints, checked on use. */
	struct column_site_hint site_hints[8192];
	/** By address: the last operation that may have had it. */
	uint16_t pointer_hints[32768];
	/** The result. The header lies just before the first column. */
	struct column_header header;
	uint8_t columns[COLUMN_COUNT][COLUMNS_MAX_OPS * COLUMN_MAX_OP_BYTES + COLUMNS_SPARE_BYTES];
};

/**
 * Encodes the first few of @count operations, or all, in at most @max_bytes, and returns how many.
 * That is at least one. Their times must not fall; the batch begins at the first one's.
 */
uint32_t column_encode(struct column_encoder *encoder, const struct wire_op *ops, uint32_t count,
		       size_t max_bytes);
