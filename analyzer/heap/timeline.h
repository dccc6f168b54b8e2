/*
 * What each cell of a ledger held over time. Time is cut into equal slices; when there are too
 * many, neighbours merge. So its size depends on the number of cells, not on the trace's length.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define TIMELINE_MAX_SLICES 256

struct timeline_change {
	uint32_t cell;
	int64_t bytes;
};

struct timeline_slice {
	/** The total at its end, and the highest within it. */
	uint64_t end_bytes;
	uint64_t max_bytes;
	/** The highest resident memory of all processes within it, or 0 if unknown. */
	uint64_t resident_bytes;
	/** Of struct timeline_change: the cells that hold more or less than a slice earlier. */
	GArray *changes;
};

struct timeline {
	/** Slice i starts at begin_ns + i * slice_ns. */
	int64_t begin_ns;
	int64_t slice_ns;
	struct timeline_slice slices[TIMELINE_MAX_SLICES];
	uint32_t count;
};

void timeline_init(struct timeline *timeline, int64_t begin_ns);
void timeline_deinit(struct timeline *timeline);

/** When the slice that is next to be added ends. */
int64_t timeline_next_end_ns(const struct timeline *timeline);

/** Appends @slice and takes its changes, whose cells are below @cell_count. */
void timeline_add(struct timeline *timeline, const struct timeline_slice *slice,
		  uint32_t cell_count);
