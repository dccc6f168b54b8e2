/*
 * One thread's kernel stacks, taken at each context switch and periodically while it runs there.
 * The kernel writes them to a ring that overwrites itself, so a fast call costs nothing here, and a
 * slow one looks back over its own time.
 */
#pragma once

#include <linux/perf_event.h>

#include "lttng/events.h"

#define SAMPLES_MAX_FRAMES 127
#define SAMPLES_MAX_GROUPS 128

/** Samples with one stack and one state. */
struct sample_group {
	uint64_t hash;
	/** Where in the ring one of them is. */
	uint64_t position;
	uint64_t time_ns;
	uint32_t count;
	enum wire_sample_state state;
};

struct kernel_samples {
	int switch_fd, clock_fd;
	/** NULL if there are no samples. */
	struct perf_event_mmap_page *ring;
	size_t mapped_bytes;
	uint32_t group_count;
	struct sample_group groups[SAMPLES_MAX_GROUPS];
	uint64_t frames[SAMPLES_MAX_FRAMES];
};

/** Starts sampling the calling thread, if the plan says so, or complains. */
void kernel_samples_open(struct kernel_samples *samples);
/** A forked child has the descriptors, but not the ring: it passes false for @is_mapped. */
void kernel_samples_close(struct kernel_samples *samples, bool is_mapped);

/** Emits @call, a slow one that began at @begin_ns, and then the samples from its time. */
void kernel_samples_deliver(struct kernel_samples *samples, struct call_event *call,
			    uint64_t begin_ns);
