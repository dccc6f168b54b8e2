/* The checksum of a packed event. Any change within one word changes the 64-bit state. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t wire_checksum_add(uint64_t state, uint64_t word)
{
	state = (state ^ word) * 0x9e3779b97f4a7c15ULL;
	return state ^ state >> 32;
}

/**
 * For `batch`, @first is its `sequence`. For `stacks` it is `first_id`, and @tid and @begin are 0.
 * @count has `compressed` in bit 16. @bytes is a multiple of eight.
 */
static inline uint32_t wire_batch_checksum(int32_t pid, int32_t tid, uint32_t first, uint32_t count,
					   uint64_t begin, const uint8_t *data, size_t bytes)
{
	uint64_t state =
		wire_checksum_add(bytes + 1, (uint64_t)(uint32_t)pid << 32 | (uint32_t)tid);

	state = wire_checksum_add(state, (uint64_t)first << 32 | count);
	state = wire_checksum_add(state, begin);
	for (size_t at = 0; at + sizeof(uint64_t) <= bytes; at += sizeof(uint64_t)) {
		uint64_t word;

		memcpy(&word, data + at, sizeof(word));
		state = wire_checksum_add(state, word);
	}
	return (uint32_t)state;
}
