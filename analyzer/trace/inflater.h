/* Undoes the compression of a packed event's `data`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct inflater;

struct inflater *inflater_create(void);
void inflater_destroy(struct inflater *inflater);

/**
 * Replaces @data and @size, which are zstd frames and their padding, with what they hold. That
 * lasts until the next call. Returns false if they are damaged, or hold more than
 * COLUMNS_MAX_BYTES.
 */
bool inflater_run(struct inflater *inflater, const uint8_t **data, size_t *size);
