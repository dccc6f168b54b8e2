/*
 * The numbers that the provider writes and the analyzer reads. docs/trace-format.md gives the
 * events that carry them. Released values never change: add new ones at the end.
 */
#pragma once

#include <stdint.h>

/** The version of the per-call events, in `ustack:process`. */
#define WIRE_VERSION 1
/** The version of the packed events, in their `process`, `batch` and `stacks`. */
#define WIRE_PACKED_VERSION 2

/** The length of a per-call event's `frames`. */
#define WIRE_PER_CALL_DEPTH 32
/** The deepest stack that the provider records in any form. */
#define WIRE_MAX_DEPTH 512

/** Why a stack ends where it does. */
enum wire_stop {
	/** At the outermost frame of its thread or fiber. */
	WIRE_STOP_WHOLE,
	WIRE_STOP_DEPTH,
	/** Its last frame is in code with no unwind data that can be used. */
	WIRE_STOP_NO_UNWIND_INFO,
	/** Unwind data led outside the stack. */
	WIRE_STOP_BAD_STACK,
	/** The provider had no room for it, or the trace lacks its definition. */
	WIRE_STOP_MISSING,
	WIRE_STOP_COUNT,
};

/*
 * In the packed form stacks are nodes of a tree whose root is the outermost frame. An id below
 * WIRE_FIRST_STACK is a stack with no frames, and is itself an enum wire_stop.
 */
#define WIRE_FIRST_STACK 8
/** The stack of an operation that records none, such as a free by default. */
#define WIRE_NO_STACK WIRE_STOP_WHOLE
#define WIRE_MAX_STACKS (1U << 24)

/** Operations. Each has a per-call event of the same name. */
enum wire_op_type {
	WIRE_OP_MALLOC,
	WIRE_OP_FREE,
	/** size: of one element. detail: nmemb. */
	WIRE_OP_CALLOC,
	/** The thread is about to call realloc on ptr. Its next operation is the outcome. */
	WIRE_OP_REALLOC_RELEASE,
	/** other: in_ptr. With ptr 0 it failed and in_ptr lives on, unless size is 0. */
	WIRE_OP_REALLOC,
	/** detail: alignment. Also valloc and pvalloc. */
	WIRE_OP_MEMALIGN,
	/** detail: alignment. other: the result code. ptr is 0 on failure. */
	WIRE_OP_POSIX_MEMALIGN,
	/** detail: alignment. Also over-aligned operator new. */
	WIRE_OP_ALIGNED_ALLOC,
	/** Under sampling: the call that followed this thread's last operation was left out. */
	WIRE_OP_UNSAMPLED,
	/** detail: the pool's handle. */
	WIRE_OP_POOL_ALLOC,
	/** detail: the pool's handle. With ptr 0, every block of the pool is released. */
	WIRE_OP_POOL_FREE,
	/** Successful calls only, as are the next two. detail: flags. other: prot. */
	WIRE_OP_MMAP,
	WIRE_OP_MUNMAP,
	/** other: the old address. detail: how many bytes were given up there. */
	WIRE_OP_MREMAP,
	WIRE_OP_COUNT,
};

/** One operation. Fields that its type does not use are 0; a failed allocation has ptr 0. */
struct wire_op {
	/** In cycles of the trace's clock. */
	uint64_t time;
	uint64_t ptr;
	uint64_t size;
	uint64_t detail;
	uint64_t other;
	uint32_t stack;
	/** An enum wire_op_type. */
	uint32_t type;
};

/** The `reason` of `process_end`. */
enum wire_end {
	/** `status` is the exit status. */
	WIRE_END_EXIT,
	/** `status` is the signal's number. */
	WIRE_END_SIGNAL,
	/** About to call exec on `path`. */
	WIRE_END_EXEC,
	/** Takes the last `process_end` back: the exec failed, or the signal was survived. */
	WIRE_END_RESUMED,
	/** From the collector: it has ended, with no operation missing, but nothing tells how. */
	WIRE_END_GONE,
	/** From the collector: the recording has ended first. */
	WIRE_END_DETACHED,
};

/** What a thread was doing, as `blocked` and `preempted` of `slow_sample` tell. */
enum wire_sample_state {
	WIRE_SAMPLE_RUNNING,
	WIRE_SAMPLE_BLOCKED,
	/** Able to run, but waiting for a processor. */
	WIRE_SAMPLE_PREEMPTED,
	WIRE_SAMPLE_STATE_COUNT,
};

/** The length of a probe's `args`. */
#define WIRE_PROBE_ARGUMENTS 6

/** The most bytes in a packed event's `data`, so that it fits LTTng's smallest sub-buffer. */
#define WIRE_MAX_DATA_BYTES 3840
/** The most operations in one batch. */
#define WIRE_MAX_BATCH_OPS 4096
/** The most bytes in the `data` of an event that is `compressed`. Its batch may be longer too. */
#define WIRE_MAX_COMPRESSED_BYTES (96 << 10)
