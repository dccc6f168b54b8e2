/* The figures that sites are ranked by, under the names that options and formats give them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "analyzer/base/spelling.h"
#include "analyzer/heap/figures.h"

enum measure {
	MEASURE_PEAK,
	MEASURE_UNFREED,
	MEASURE_ALLOCATIONS,
	MEASURE_BYTES,
	MEASURE_TEMPORARY,
	/** Every format has a column for those above. Any that follow are asked for by name. */
	MEASURE_COUNT,
	MEASURE_LIVE = MEASURE_COUNT,
	MEASURE_PINNED,
	MEASURE_FAILED,
	MEASURE_LEAKED,
	MEASURE_MAYBE_LEAKED,
	MEASURE_END,
	/** What is unfreed, less what the runtimes keep. No option names it. */
	MEASURE_UNFREED_BY_PROGRAM = MEASURE_END,
};

const char *measure_name(enum measure measure);
bool measure_parse(const char *name, enum measure *measure, GError **error);

static inline uint64_t measure_of(const struct figures *figures, enum measure measure)
{
	switch (measure) {
	case MEASURE_PEAK:
		return figures->peak_bytes;
	case MEASURE_UNFREED:
		return figures->unfreed_bytes;
	case MEASURE_ALLOCATIONS:
		return figures->allocations;
	case MEASURE_BYTES:
		return figures->allocated_bytes;
	case MEASURE_LIVE:
		return figures->live_bytes;
	case MEASURE_PINNED:
		return figures->pinned_bytes;
	case MEASURE_FAILED:
		return figures->failed_allocations;
	case MEASURE_LEAKED:
		return figures->leaked_bytes;
	case MEASURE_MAYBE_LEAKED:
		return figures->maybe_leaked_bytes;
	case MEASURE_UNFREED_BY_PROGRAM:
		return figures->unfreed_bytes - figures->runtime_bytes;
	default:
		return figures->temporary;
	}
}

struct spelling measure_spell(enum measure measure, uint64_t value);
/** Likewise, but in whole bytes where rounding would make @value look like @other. */
struct spelling measure_spell_against(enum measure measure, uint64_t value, uint64_t other);

static inline bool measure_needs_census(enum measure measure)
{
	return measure == MEASURE_LEAKED || measure == MEASURE_MAYBE_LEAKED;
}

static inline bool measure_is_bytes(enum measure measure)
{
	return measure != MEASURE_ALLOCATIONS && measure != MEASURE_TEMPORARY &&
	       measure != MEASURE_FAILED;
}
