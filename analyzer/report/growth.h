/* Finds the lines whose live memory keeps rising, as a leak does in a process that never exits. */
#pragma once

#include "analyzer/report/report.h"

struct growth {
	/** Its place in the site table's lines. */
	uint32_t line;
	/** The line's site that rose the most. */
	uint32_t site;
	/** The least that it held in an early and in the last part of the trace. */
	uint64_t from_bytes;
	uint64_t to_bytes;
	uint64_t bytes_per_second;
};

struct growths {
	/** Of struct growth, the fastest first. */
	GArray *lines;
	/** By site: by how much it rose, if it has a share in its line's growth. */
	uint64_t *site_bytes;
};

typedef struct growths Growths;

struct growths growths_find(const struct report *report);
void growths_deinit(struct growths *growths);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Growths, growths_deinit)
