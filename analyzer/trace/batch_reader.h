/* Decodes a batch of either encoding, in slices that stay in the processor's cache. */
#pragma once

#include "analyzer/trace/column_decoder.h"

/** The fields of a `batch` event that its operations are decoded from. */
struct batch_bytes {
	uint64_t begin;
	uint32_t count;
	/** Not compressed. To be read, it must be followed by COLUMNS_SPARE_BYTES. */
	const uint8_t *data;
	size_t size;
	bool is_in_columns;
};

/** It needs no setting up. Only as much of it is touched as a batch needs. */
struct batch_reader {
	/** What is left of the slice. The caller moves @next on, and may change the operations. */
	struct wire_op *next, *end;
	/** How many come after the slice. */
	uint32_t left;
	struct wire_op ops[WIRE_MAX_BATCH_OPS];
	struct column_decoder columns;
};

/** Decodes the first slice of @batch, whose data must last. Returns false if it is damaged. */
bool batch_reader_open(struct batch_reader *reader, const struct batch_bytes *batch);

/** Decodes the next slice. There must be operations left. Returns false if they are damaged. */
bool batch_reader_advance(struct batch_reader *reader);
