/*
 * What each cell of a ledger held over time. Time is cut into equal slices; when there are too
 * many, neighbours merge. So its size depends on the number of cells, not on the trace's length.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define HISTORY_MAX_SLICES 256

struct __attribute__((packed, aligned(4))) history_change {
	uint32_t cell;
	int64_t bytes;
};

struct history_slice {
	/** The total at its end, and the highest within it. */
	uint64_t end_bytes;
	uint64_t max_bytes;
	/** The highest resident memory of all processes within it, or 0 if unknown. */
	uint64_t resident_bytes;
	/** Of struct history_change: the cells that hold more or less than a slice earlier. */
	GArray *changes;
};

struct history {
	/** Slice i starts at begin_ns + i * slice_ns. */
	int64_t begin_ns;
	int64_t slice_ns;
	struct history_slice slices[HISTORY_MAX_SLICES];
	uint32_t count;
};

void history_init(struct history *history, int64_t begin_ns);
void history_deinit(struct history *history);

/** When the slice that is next to be added ends. */
int64_t history_next_end_ns(const struct history *history);

/** Appends @slice and takes its changes, whose cells are below @cell_count. */
void history_add(struct history *history, const struct history_slice *slice, uint32_t cell_count);
