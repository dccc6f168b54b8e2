#include "analyzer/symbols/compression.h"

#define ZLIB_CONST
#include <libdeflate.h>
#include <lzma.h>
#include <stdbool.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "analyzer/symbols/shared_pages.h"

#define MAX_FILE_BYTES ((size_t)512 << 20)
#define MAX_SECTION_BYTES (UINT64_C(16) << 30)
#define CHUNK_BYTES 65536
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

/* The size comes from the file, so it may be absurd. */
static GBytes *section_allocate(size_t size)
{
	return size && size <= MAX_SECTION_BYTES ? shared_pages_allocate(size) : NULL;
}

/* This is most of the time that a small report takes, and libdeflate needs a third of zlib's. */
GBytes *compression_unpack_zlib(const uint8_t *packed, size_t packed_size, size_t size)
{
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	g_autoptr(GBytes) section = section_allocate(size);
	bool is_good = inflater && section &&
		       libdeflate_zlib_decompress(inflater, packed, packed_size,
						  (void *)g_bytes_get_data(section, NULL), size,
						  NULL) == LIBDEFLATE_SUCCESS;

	libdeflate_free_decompressor(inflater);
	return is_good ? g_steal_pointer(&section) : NULL;
}

GBytes *compression_unpack_zstd(const uint8_t *packed, size_t packed_size, size_t size)
{
	g_autoptr(GBytes) section = section_allocate(size);
	bool is_good = section && ZSTD_decompress((void *)g_bytes_get_data(section, NULL), size,
						  packed, packed_size) == size;

	return is_good ? g_steal_pointer(&section) : NULL;
}

static bool gzip_unpack(const uint8_t *packed, size_t packed_size, GString *out)
{
	z_stream stream = {.next_in = packed, .avail_in = packed_size};
	int status = inflateInit2(&stream, GZIP_WINDOW_BITS);
	uint8_t chunk[CHUNK_BYTES];

	while (status == Z_OK && out->len <= MAX_FILE_BYTES) {
		stream.next_out = chunk;
		stream.avail_out = sizeof(chunk);
		status = inflate(&stream, Z_NO_FLUSH);
		g_string_append_len(out, (const char *)chunk, stream.next_out - chunk);
	}
	inflateEnd(&stream);
	return status == Z_STREAM_END;
}

static bool xz_unpack(const uint8_t *packed, size_t packed_size, GString *out)
{
	lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret status = lzma_stream_decoder(&stream, MAX_FILE_BYTES, LZMA_CONCATENATED);
	uint8_t chunk[CHUNK_BYTES];

	stream.next_in = packed;
	stream.avail_in = packed_size;
	while (status == LZMA_OK && out->len <= MAX_FILE_BYTES) {
		stream.next_out = chunk;
		stream.avail_out = sizeof(chunk);
		status = lzma_code(&stream, LZMA_FINISH);
		g_string_append_len(out, (const char *)chunk, stream.next_out - chunk);
	}
	lzma_end(&stream);
	return status == LZMA_STREAM_END;
}

GBytes *compression_unpack_file(const uint8_t *packed, size_t packed_size)
{
	static const uint8_t gzip_magic[] = {0x1f, 0x8b};
	static const uint8_t xz_magic[] = {0xfd, '7', 'z', 'X', 'Z', 0};

	if (packed_size > MAX_FILE_BYTES)
		return NULL;

	GString *out = g_string_new(NULL);
	bool is_good = true;

	if (packed_size >= sizeof(gzip_magic) && !memcmp(packed, gzip_magic, sizeof(gzip_magic)))
		is_good = gzip_unpack(packed, packed_size, out);
	else if (packed_size >= sizeof(xz_magic) && !memcmp(packed, xz_magic, sizeof(xz_magic)))
		is_good = xz_unpack(packed, packed_size, out);
	else
		g_string_append_len(out, (const char *)packed, packed_size);

	g_autoptr(GBytes) content = g_string_free_to_bytes(out);

	return is_good ? g_steal_pointer(&content) : NULL;
}
