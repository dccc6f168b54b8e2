/* A program's own tracepoints that carry stacks, with and without arguments of their own. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER stacked
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "stacked_events.h"
#undef LTTNG_UST_TP_IP_PARAM
#define LTTNG_UST_TP_IP_PARAM ustack_ip

#if !defined(STACKED_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define STACKED_EVENTS_H

#include <lttng/tracepoint.h>
#include <ustack/ustack.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(stacked, taken, LTTNG_UST_TP_ARGS(USTACK_TP_ARGS, int, amount),
	LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int, amount, amount) USTACK_TP_FIELDS))

LTTNG_UST_TRACEPOINT_EVENT(stacked, bare, LTTNG_UST_TP_ARGS(USTACK_TP_ARGS),
	LTTNG_UST_TP_FIELDS(USTACK_TP_FIELDS))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
