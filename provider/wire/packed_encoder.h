/* Writes the byte strings of the packed form. */
#pragma once

#include <stddef.h>

#include "wire/packed_model.h"

/** Room to work in, too large for a small stack. It needs no setting up. */
struct packed_encoder {
	struct packed_history history;
	/** By hash: where a site or pointer may be in the history. Only hints, checked on use. */
	uint8_t site_hints[1024];
	uint8_t pointer_hints[2048];
	size_t size;
	/** The result. Writes go a word at a time, so it has a little to spare. */
	uint8_t data[WIRE_MAX_DATA_BYTES + 16] __attribute__((aligned(8)));
};

/**
 * Encodes as many of the @count operations from @first on as fit in a batch, and returns how many.
 * Operation N is @ops[N & @mask]. Their times must not fall; the batch begins at the first one's.
 */
uint32_t packed_encode_batch(struct packed_encoder *encoder, const struct wire_op *ops,
			     uint32_t mask, uint32_t first, uint32_t count);

/** Fills `data` with zeroes up to a whole number of 64-bit words, as it is sent. */
void packed_pad(struct packed_encoder *encoder);

/** Appends the stack @id to `data`, or returns false if it is full. Zero `size` to begin. */
bool packed_encode_stack(struct packed_encoder *encoder, uint32_t id, uint32_t parent,
			 uint32_t module, uint64_t address);
