/* Makes the `data` of the collector's events, in whichever encoding suits their size. */
#pragma once

#include "analyzer/trace/column_encoder.h"
#include "wire/event.h"
#include "wire/packed_encoder.h"

struct packer {
	size_t max_data_bytes;
	struct ZSTD_CCtx_s *zstd;
	/** Stacks gather here, so they must be packed before the next operations are. */
	struct packed_encoder bits;
	struct column_encoder columns;
	uint8_t compressed[WIRE_MAX_COMPRESSED_BYTES] __attribute__((aligned(8)));
};

/** Its events will fit LTTng's sub-buffers of @subbuffer_bytes. */
void packer_init(struct packer *packer, size_t subbuffer_bytes);
void packer_deinit(struct packer *packer);

/**
 * Packs the first few of @count operations, or all. Sets the event's `count`, `begin` and data,
 * which lasts until the next call.
 */
struct wire_packed packer_pack_ops(struct packer *packer, const struct wire_op *ops,
				   uint32_t count);

/** Likewise sets the data to the stacks that have gathered. */
struct wire_packed packer_pack_stacks(struct packer *packer);
