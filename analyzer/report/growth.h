/* Finds the lines whose live memory keeps rising, as a leak does in a process that never exits. */
#pragma once

#include "analyzer/report/sites.h"

struct growth {
	/** Its place in the site table's lines. */
	uint32_t line;
	/** The least that it held in an early and in the last part of the trace. */
	uint64_t from_bytes;
	uint64_t to_bytes;
	uint64_t bytes_per_second;
};

/** Returns an array of struct growth, the fastest first, which the caller owns. */
GArray *growth_find(const struct site_table *table);
