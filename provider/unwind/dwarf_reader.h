/* Reads DWARF's numbers from a range of memory. Past its end all reads give 0 and it has failed. */
#pragma once

#include <string.h>

#include "loader/elf_image.h"

struct dwarf_reader {
	uintptr_t at;
	uintptr_t end;
	bool failed;
};

static inline struct dwarf_reader dwarf_reader_at(struct range range, uintptr_t at)
{
	if (!range_has(range, at))
		return (struct dwarf_reader){.failed = true};
	return (struct dwarf_reader){at, range.end, false};
}

static inline bool dwarf_skip(struct dwarf_reader *reader, uint64_t bytes)
{
	reader->failed |= bytes > reader->end - reader->at;
	reader->at = reader->failed ? reader->end : reader->at + bytes;
	return !reader->failed;
}

/** A little-endian number of 1 to 8 bytes. */
static inline uint64_t dwarf_unsigned(struct dwarf_reader *reader, unsigned bytes)
{
	uint64_t value = 0;
	const void *from = (const void *)reader->at;

	if (dwarf_skip(reader, bytes) && from)
		memcpy(&value, from, bytes);
	return value;
}

static inline int64_t dwarf_signed(struct dwarf_reader *reader, unsigned bytes)
{
	unsigned spare_bits = 64 - 8 * bytes;

	return (int64_t)(dwarf_unsigned(reader, bytes) << spare_bits) >> spare_bits;
}

static inline uint64_t dwarf_leb128(struct dwarf_reader *reader, bool is_signed)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint64_t byte = dwarf_unsigned(reader, 1);

		value |= (byte & 0x7f) << shift;
		if (byte & 0x80)
			continue;
		if (is_signed && (byte & 0x40) && shift < 57)
			value |= ~0ULL << (shift + 7);
		return value;
	}
	reader->failed = true;
	return 0;
}

static inline uint64_t dwarf_uleb(struct dwarf_reader *reader)
{
	return dwarf_leb128(reader, false);
}

/** Two's complement, so that arithmetic on it wraps rather than overflows. */
static inline uint64_t dwarf_sleb(struct dwarf_reader *reader)
{
	return dwarf_leb128(reader, true);
}
