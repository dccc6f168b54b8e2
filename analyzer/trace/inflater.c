#include "analyzer/trace/inflater.h"

#include <glib.h>
#include <zstd.h>

#include "analyzer/trace/column_format.h"

struct inflater {
	ZSTD_DCtx *context;
	uint8_t result[COLUMNS_MAX_BYTES + COLUMNS_SPARE_BYTES];
};

struct inflater *inflater_create(void)
{
	struct inflater *inflater = g_new0(struct inflater, 1);

	inflater->context = ZSTD_createDCtx();
	if (!inflater->context)
		g_error("failed to allocate zstd's tables");
	return inflater;
}

void inflater_destroy(struct inflater *inflater)
{
	ZSTD_freeDCtx(inflater->context);
	g_free(inflater);
}

bool inflater_run(struct inflater *inflater, const uint8_t **data, size_t *size)
{
	size_t frames_bytes = 0;

	/* The padding is shorter than a word, and a frame is longer. */
	while (*size - frames_bytes >= sizeof(uint64_t)) {
		size_t bytes =
			ZSTD_findFrameCompressedSize(*data + frames_bytes, *size - frames_bytes);

		if (ZSTD_isError(bytes))
			return false;
		frames_bytes += bytes;
	}
	*size = ZSTD_decompressDCtx(inflater->context, inflater->result, COLUMNS_MAX_BYTES, *data,
				    frames_bytes);
	*data = inflater->result;
	return !ZSTD_isError(*size);
}
