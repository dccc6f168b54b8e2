/* A program's own tracepoints: one with a sequence of frames, and one with no stack but `ip`. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER own
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "tracepoints.h"

#if !defined(OWN_TRACEPOINTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define OWN_TRACEPOINTS_H

#include <lttng/tracepoint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_ENUM(own, colour, LTTNG_UST_TP_ENUM_VALUES(
	lttng_ust_field_enum_value("red", -1)
	lttng_ust_field_enum_range("green", 1, 5)))

LTTNG_UST_TRACEPOINT_EVENT(own, stacked, LTTNG_UST_TP_ARGS(const uint64_t *, frames, unsigned, count),
	LTTNG_UST_TP_FIELDS(lttng_ust_field_sequence_hex(uint64_t, frames, frames, unsigned, count)))

LTTNG_UST_TRACEPOINT_EVENT(own, plain, LTTNG_UST_TP_ARGS(const char *, text, int, colour),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_string(text, text)
		lttng_ust_field_enum(own, colour, int, colour, colour)
		lttng_ust_field_float(float, single, 1.5F)
		lttng_ust_field_float(double, twice, 2.25)))

LTTNG_UST_TRACEPOINT_EVENT(own, empty, LTTNG_UST_TP_ARGS(), LTTNG_UST_TP_FIELDS())
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
