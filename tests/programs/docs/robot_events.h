#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER robot
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "robot_events.h"

#if !defined(ROBOT_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define ROBOT_EVENTS_H

#include <lttng/tracepoint.h>

LTTNG_UST_TRACEPOINT_EVENT(robot, cycle_begin, LTTNG_UST_TP_ARGS(int, cycle),
			   LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int, cycle, cycle)))
LTTNG_UST_TRACEPOINT_EVENT(robot, cycle_end, LTTNG_UST_TP_ARGS(), LTTNG_UST_TP_FIELDS())

#endif

#include <lttng/tracepoint-event.h>
