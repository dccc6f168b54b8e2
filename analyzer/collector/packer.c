#include "analyzer/collector/packer.h"

#include <glib.h>
#include <sys/param.h>
#include <zstd.h>

/* Below these, zstd's tables and headers cost more than it saves. */
#define MIN_COMPRESSED_OPS 256
#define MIN_COMPRESSED_STACK_BYTES 256
/* More than the frames can add to columns that do not shrink. */
#define FRAMES_OVERHEAD_BYTES 1024

/* How hard zstd tries. */
struct effort {
	int level, min_match, hash_log;
};

static const struct effort efforts[COLUMN_COUNT] = {
	[COLUMN_DEFINITIONS] = {1, 4, 12},
	[COLUMN_SITES] = {1, 7, 12},
	/* Times are noise, in which looking for repeats only takes time. */
	[COLUMN_TIMES] = {1, 7, 6},
	[COLUMN_TIME_BYTES] = {1, 7, 6},
	[COLUMN_POINTERS] = {1, 7, 10},
	/* All values are equally common here, and a negative level does not count them. */
	[COLUMN_POINTER_BYTES] = {-1, 7, 10},
};

void packer_init(struct packer *packer, size_t subbuffer_bytes)
{
	packer->max_data_bytes =
		CLAMP(subbuffer_bytes / 2, WIRE_MAX_DATA_BYTES, sizeof(packer->compressed));
	packer->zstd = ZSTD_createCCtx();
	if (!packer->zstd)
		g_error("failed to allocate zstd's tables");
}

void packer_deinit(struct packer *packer)
{
	ZSTD_freeCCtx(packer->zstd);
}

/* Adds a frame to @event's data, and pads that to whole words, beyond its size. */
static bool frame_add(struct packer *packer, struct wire_packed *event, const void *bytes,
		      size_t size, struct effort effort)
{
	uint8_t *end = packer->compressed + event->size;

	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_compressionLevel, effort.level);
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_minMatch, effort.min_match);
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_hashLog, effort.hash_log);
	size = ZSTD_compress2(packer->zstd, end,
			      packer->max_data_bytes - sizeof(uint64_t) - event->size, bytes, size);
	if (ZSTD_isError(size))
		return false;
	memset(end + size, 0, sizeof(uint64_t));
	event->size += size;
	return true;
}

static struct wire_packed compressed_finish(const struct packer *packer, struct wire_packed event)
{
	event.is_compressed = true;
	event.data = packer->compressed;
	event.size = roundup(event.size, sizeof(uint64_t));
	return event;
}

/* A frame for each, since their bytes have nothing in common. */
static bool columns_compress(struct packer *packer, struct wire_packed *event)
{
	struct column_encoder *encoder = &packer->columns;
	const uint32_t *sizes = encoder->header.sizes;
	bool fits = frame_add(packer, event, &encoder->header, sizeof(encoder->header) + sizes[0],
			      efforts[0]);

	for (enum column column = 1; fits && column < COLUMN_COUNT; column++)
		fits = !sizes[column] || frame_add(packer, event, encoder->columns[column],
						   sizes[column], efforts[column]);
	return fits;
}

struct wire_packed packer_pack_ops(struct packer *packer, const struct wire_op *ops, uint32_t count)
{
	struct wire_packed event = {.begin = ops[0].time};

	if (count >= MIN_COMPRESSED_OPS) {
		event.count = column_encode(&packer->columns, ops, count,
					    packer->max_data_bytes - FRAMES_OVERHEAD_BYTES);
		if (columns_compress(packer, &event))
			return compressed_finish(packer, event);
	}
	event.count = packed_encode_batch(&packer->bits, ops, UINT32_MAX, 0, count);
	event.data = packer->bits.data;
	event.size = packer->bits.size;
	return event;
}

struct wire_packed packer_pack_stacks(struct packer *packer)
{
	struct packed_encoder *bits = &packer->bits;
	struct wire_packed event = {0};

	packed_pad(bits);
	if (bits->size >= MIN_COMPRESSED_STACK_BYTES &&
	    frame_add(packer, &event, bits->data, bits->size, efforts[COLUMN_DEFINITIONS]))
		return compressed_finish(packer, event);
	return (struct wire_packed){.data = bits->data, .size = bits->size};
}
