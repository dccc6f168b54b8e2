/* The tracepoint provider `ustack`. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER ustack
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "lttng/per_call_events.h"

#if !defined(USTACK_PER_CALL_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define USTACK_PER_CALL_EVENTS_H

#include <lttng/tracepoint.h>

#include "lttng/event_fields.h"

/* clang-format off */
COMMON_EVENTS(ustack, WIRE_FORM_PER_CALL, WIRE_VERSION, )
CALL_EVENTS(ustack)

#define SIZE_AND_PTR NUMBER(uint64_t, size, e->op->size) ADDRESS(ptr, e->op->ptr)

OP_EVENT(malloc, SIZE_AND_PTR)
OP_EVENT(free, ADDRESS(ptr, e->op->ptr))
OP_EVENT(calloc, NUMBER(uint64_t, nmemb, e->op->detail) SIZE_AND_PTR)
OP_EVENT(realloc, ADDRESS(in_ptr, e->op->other) SIZE_AND_PTR)
OP_EVENT(memalign, NUMBER(uint64_t, alignment, e->op->detail) SIZE_AND_PTR)
OP_EVENT(aligned_alloc, NUMBER(uint64_t, alignment, e->op->detail) SIZE_AND_PTR)
OP_EVENT(posix_memalign,
	 ADDRESS(out_ptr, e->op->ptr)
	 NUMBER(uint64_t, alignment, e->op->detail)
	 NUMBER(uint64_t, size, e->op->size)
	 NUMBER(int32_t, result, e->op->other))
OP_EVENT(pool_alloc, ADDRESS(pool, e->op->detail) SIZE_AND_PTR)
OP_EVENT(pool_free, ADDRESS(pool, e->op->detail) ADDRESS(ptr, e->op->ptr))
OP_EVENT(mmap,
	 ADDRESS(ptr, e->op->ptr)
	 NUMBER(uint64_t, size, e->op->size)
	 NUMBER(uint32_t, prot, e->op->other)
	 NUMBER(uint32_t, flags, e->op->detail))
OP_EVENT(munmap, ADDRESS(ptr, e->op->ptr) NUMBER(uint64_t, size, e->op->size))
OP_EVENT(mremap,
	 ADDRESS(in_ptr, e->op->other)
	 NUMBER(uint64_t, in_size, e->op->detail)
	 ADDRESS(ptr, e->op->ptr)
	 NUMBER(uint64_t, size, e->op->size))

EVENT(ustack, realloc_release, struct per_call_event, ADDRESS(ptr, e->op->ptr))
EVENT(ustack, unsampled, struct per_call_event, )
EVENT(ustack, replay, int32_t, NUMBER(int32_t, tid, *e))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
