/*
 * The sizes and checksums of a trace's files. CTF has none of its own, so a flipped bit in a
 * per-call event, or a stream that is gone along with its index, shows in no other way.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

struct file_sum {
	/** Relative to the trace's folder. */
	char *path;
	uint64_t bytes;
	/** The CRC-32 of those bytes. */
	uint32_t crc;
};

/** Returns an empty array of struct file_sum. */
GArray *file_sums_create(void);

/** Adds the metadata and the streams below @folder to @sums. */
void file_sums_add(GArray *sums, const char *folder);

/**
 * Returns how the file in @folder differs from @sum, which the caller frees, or NULL. It may be
 * longer: LTTng can add an empty packet while it destroys the session.
 */
char *file_sum_fault(const struct file_sum *sum, const char *folder);
