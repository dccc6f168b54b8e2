/*
 * What a traced process and `ustack record` say to each other about watched functions: one
 * question and at most one answer on each connection to an abstract socket. Both ends come from
 * one build, so unlike the trace's events this may change.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/** Holds the socket's name. */
#define CALLS_SOCKET_VARIABLE "USTACK_CALLS"
#define CALLS_LIBRARY_NAME "libustack-calls.so"
#define CALLS_VERSION 2
#define CALLS_MAX_WATCHES 16
/** The processor's debug registers. */
#define CALLS_MAX_SLOTS 4
#define CALLS_MAX_ENTRIES 128
#define CALLS_NAME_BYTES 256
#define CALLS_MODULES_BYTES (96 * 1024)

/** X(result type, name, parameters, arguments): timed in the hooks, with no breakpoint. */
#define CALLS_ALLOCATORS(X)                                    \
	X(void *, malloc, (size_t a), (a))                     \
	X(void *, calloc, (size_t a, size_t b), (a, b))        \
	X(void *, realloc, (void *a, size_t b), (a, b))        \
	X(void *, memalign, (size_t a, size_t b), (a, b))      \
	X(void *, aligned_alloc, (size_t a, size_t b), (a, b)) \
	X(int, posix_memalign, (void **a, size_t b, size_t c), (a, b, c))

enum watch_kind {
	WATCH_CALLS,
	WATCH_CALLS_AND_RETURNS,
	WATCH_SLOW,
	WATCH_SLOW_ALLOCATOR,
};

struct watch {
	enum watch_kind kind;
	uint64_t threshold_ns;
	char name[CALLS_NAME_BYTES];
};

enum calls_topic {
	/** Answered by a struct calls_plan. */
	TOPIC_PLAN,
	/** Answered by a struct calls_entries for the modules in the question. */
	TOPIC_MODULES,
	/** `number` hits of `watch` found SIGTRAP blocked or the provider busy. */
	TOPIC_MISSED_HITS,
	/** Likewise, where a hit need not be a call. */
	TOPIC_MISSED_PASSES,
	TOPIC_MISSED_LOADS,
	/** `number` calls of `watch` were not seen to return. */
	TOPIC_MISSED_RETURNS,
	/** `number` hits of `watch` were passes of a loop in a timed call, and made it longer. */
	TOPIC_TIMED_PASSES,
	/** `number` hits of `watch` were counted as calls, but may have been passes of a loop. */
	TOPIC_DOUBTFUL_CALLS,
	/** An entry of `watch` found no debug register free. */
	TOPIC_NO_SLOT,
	/** `number` is an errno, as for the next. */
	TOPIC_NO_BREAKPOINT,
	TOPIC_NO_SAMPLES,
	TOPIC_COUNT,
};

/** Its size is rounded up to a multiple of eight. */
struct calls_module {
	/** Comes back in the answer. */
	uint64_t handle;
	uint64_t inode;
	char path[];
};

static inline size_t calls_module_bytes(const struct calls_module *module)
{
	return (sizeof(*module) + strlen(module->path) + 8) & ~(size_t)7;
}

struct calls_question {
	uint64_t token;
	uint32_t version;
	uint32_t topic;
	uint64_t watch;
	uint64_t number;
	/* For TOPIC_MODULES, each struct calls_module follows. */
};

struct calls_plan {
	/** Breakpoints for entries and the loader. That for returns is not counted. */
	uint32_t slot_count;
	uint32_t watch_count;
	/** Whether one is kept for returns, and if not, whether the entries can spare one. */
	bool has_return_slot, can_spare_slot;
	/** Between samples of a running thread, or 0 to take no kernel stacks. */
	uint64_t sample_period_ns;
	struct watch watches[CALLS_MAX_WATCHES];
};

struct calls_entries {
	uint64_t count;
	struct calls_entry {
		uint64_t handle;
		/** As the file numbers it. */
		uint64_t address;
		uint64_t watch;
		/** Whether the function can jump back to it. */
		uint64_t is_loop_head;
	} entries[CALLS_MAX_ENTRIES];
};
