/* Reads the byte strings of the packed form. Nothing in them is trusted. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "provider/wire/wire.h"

/**
 * Decodes the @count operations of a batch into @ops.
 * Their times start at @begin and never fall. Returns false if the batch is damaged.
 */
bool packed_decode_batch(const uint8_t *data, size_t size, uint32_t count, uint64_t begin,
			 struct wire_op *ops);

/** A stack: one frame, called from the stack @parent. */
struct packed_node {
	/** Always below the node's own id. */
	uint32_t parent;
	/** The `id` of a `module` event, or 0 for an address outside every module. */
	uint32_t module;
	/** The return address, less the module's bias. */
	uint64_t address;
};

/**
 * Decodes the stacks @first_id to @first_id + @count - 1 into @nodes, which has room for
 * WIRE_MAX_DATA_BYTES. Returns false if they are damaged.
 */
bool packed_decode_stacks(const uint8_t *data, size_t size, uint32_t first_id, uint32_t count,
			  struct packed_node *nodes);
