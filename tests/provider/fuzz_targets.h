/*
 * Feed arbitrary bytes to the parsers that we wrote, and abort if a promise of theirs is broken.
 * libFuzzer and the seeded tests share them. Each returns whether the parser accepted its input.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** Two bytes of count, then a packed event's data. */
bool fuzz_packed(const uint8_t *input, size_t size);

/** An `.eh_frame_hdr` and its `.eh_frame`, in one piece. */
bool fuzz_unwind_tables(const uint8_t *input, size_t size);
