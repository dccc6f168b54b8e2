/*
 * Names generated code from perf maps, whose lines read "START SIZE NAME" in hexadecimal. A map has
 * no times, so an address that it gives to several functions gets no name. Each map is read when
 * its process is first asked about, and stays until the end.
 */
#pragma once

#include "analyzer/symbols/symbolizer_types.h"

/** Borrows @folders, of char *, where maps are looked for. Interns names in @strings. */
struct perf_maps *perf_maps_create(const GPtrArray *folders, GStringChunk *strings);
void perf_maps_destroy(struct perf_maps *maps);

/** Fills in what is known of @frame, at a @location that has a pid. */
void perf_maps_resolve(struct perf_maps *maps, const struct location *location,
		       struct frame *frame);

const struct perf_map_gaps *perf_maps_gaps(const struct perf_maps *maps);
