#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER wedge
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "wedge_events.h"

#if !defined(WEDGE_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define WEDGE_EVENTS_H

#include <lttng/tracepoint.h>
#include <signal.h>

/* An integer field is computed after its event has been given room, and before it is committed. */
LTTNG_UST_TRACEPOINT_EVENT(wedge, fatal, LTTNG_UST_TP_ARGS(int, number),
			   LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int, result, raise(number))))

#endif

#include <lttng/tracepoint-event.h>
