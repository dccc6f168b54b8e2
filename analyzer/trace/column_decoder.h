/* Reads a batch in columns. Nothing in it is trusted. */
#pragma once

#include <stddef.h>

#include "analyzer/trace/column_format.h"

/**
 * Decodes @count operations into @ops, from the header and columns in @data, which must be followed
 * by COLUMNS_SPARE_BYTES that may be read. Their times start at @begin and never fall. Returns
 * false if the batch is damaged.
 */
bool column_decode(const uint8_t *data, size_t size, uint32_t count, uint64_t begin,
		   struct wire_op *ops);
