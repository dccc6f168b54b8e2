/* Resident memory beside every kind of memory that could explain it, on one time axis. */
#pragma once

#include "analyzer/format/json_writer.h"
#include "analyzer/report/report.h"

/** The most that each kind held in a stretch of time. */
struct footprint {
	/** When the stretch ends, from the start of the trace. */
	uint64_t time_ns;
	/** 0 if unknown. */
	uint64_t resident_bytes;
	uint64_t bytes[MEMORY_KIND_COUNT];
};

/** Returns at most @limit struct footprint, which cover the trace. The caller owns the array. */
GArray *footprint_collect(const struct profile *profile, guint limit);

/** Writes the member `timeline`. */
void footprint_write_json(struct json_writer *json, const struct profile *profile);

/** "heap", "pools", "anonymous", "files" or "reserved". */
const char *memory_kind_name(enum memory_kind kind);

/** When slice @index of @history ends, from the start of the trace. */
uint64_t slice_end_ns(const struct profile *profile, const struct history *history, uint32_t index);
