/* The states of the provider's tracepoints, which LTTng sets as sessions come and go. */
#pragma once

#include <lttng/tracepoint-types.h>

#include "compiler.h"
#include "wire/wire.h"

/** X(event name, enum wire_op_type) */
#define OP_EVENTS(X)                                \
	X(malloc, WIRE_OP_MALLOC)                   \
	X(free, WIRE_OP_FREE)                       \
	X(calloc, WIRE_OP_CALLOC)                   \
	X(realloc_release, WIRE_OP_REALLOC_RELEASE) \
	X(realloc, WIRE_OP_REALLOC)                 \
	X(memalign, WIRE_OP_MEMALIGN)               \
	X(posix_memalign, WIRE_OP_POSIX_MEMALIGN)   \
	X(aligned_alloc, WIRE_OP_ALIGNED_ALLOC)     \
	X(unsampled, WIRE_OP_UNSAMPLED)             \
	X(pool_alloc, WIRE_OP_POOL_ALLOC)           \
	X(pool_free, WIRE_OP_POOL_FREE)             \
	X(mmap, WIRE_OP_MMAP)                       \
	X(munmap, WIRE_OP_MUNMAP)                   \
	X(mremap, WIRE_OP_MREMAP)

/** The variable that LTTng's macros define for a tracepoint. */
#define TRACEPOINT(provider, name) lttng_ust_tracepoint_##provider##___##name
