/* Unpacks the formats that debug sections, MiniDebugInfo and copies of kallsyms come in. */
#pragma once

#include <glib.h>
#include <stdint.h>

/** Each returns NULL for damaged input, and unless it unpacks to exactly @size bytes. */
GBytes *compression_unpack_zlib(const uint8_t *packed, size_t packed_size, size_t size);
GBytes *compression_unpack_zstd(const uint8_t *packed, size_t packed_size, size_t size);

/**
 * Unpacks a gzip or xz file, and copies anything else. A zero byte follows the result. Returns NULL
 * for damaged input, and for more than 512 MiB.
 */
GBytes *compression_unpack_file(const uint8_t *packed, size_t packed_size);
