/* The tracepoint provider `ustack_packed`. The collector is built with it too. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER ustack_packed
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "lttng/packed_events.h"

#if !defined(USTACK_PACKED_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define USTACK_PACKED_EVENTS_H

#include <lttng/tracepoint.h>

#include "lttng/event_fields.h"

/* clang-format off */
COMMON_EVENTS(ustack_packed, WIRE_FORM_PACKED, WIRE_PACKED_VERSION,
	      NUMBER(uint8_t, collected, e->process.collected))
CALL_EVENTS(ustack_packed)

EVENT(ustack_packed, stacks, struct wire_packed,
      NUMBER(uint8_t, version, WIRE_PACKED_VERSION)
      NUMBER(uint32_t, first_id, e->first)
      NUMBER(uint16_t, count, e->count)
      WORDS(data, e->data, e->size)
      NUMBER(uint8_t, compressed, e->is_compressed)
      NUMBER(uint32_t, checksum, e->checksum))
EVENT(ustack_packed, batch, struct wire_packed,
      NUMBER(uint8_t, version, WIRE_PACKED_VERSION)
      NUMBER(int32_t, tid, e->tid)
      NUMBER(uint32_t, sequence, e->first)
      NUMBER(uint16_t, count, e->count)
      NUMBER(uint64_t, begin, e->begin)
      WORDS(data, e->data, e->size)
      NUMBER(uint8_t, compressed, e->is_compressed)
      NUMBER(uint32_t, checksum, e->checksum))
EVENT(ustack_packed, watermark, uint64_t, NUMBER(uint64_t, time, *e))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
