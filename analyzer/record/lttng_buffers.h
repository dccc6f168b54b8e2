/* The size of LTTng's ring buffers: one per CPU, in /dev/shm, mapped by every traced process. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct lttng_buffers {
	/** Both are powers of two. */
	uint64_t subbuffer_bytes;
	uint64_t subbuffer_count;
};

struct buffer_limits {
	/** All that the machine could ever have online: LTTng allocates for each. */
	uint64_t cpus;
	uint64_t shared_memory_bytes;
	/** `ulimit -f`, which holds for a ring as for any file. UINT64_MAX without a limit. */
	uint64_t file_bytes;
};

struct buffer_limits buffer_limits_measure(void);

/**
 * Takes @wanted_bytes a CPU, rounded up to a power of two, or with 0 picks a size that suits the
 * form and the machine. Fails where the rings do not fit, which LTTng would not report.
 */
bool lttng_buffers_choose(const struct buffer_limits *limits, bool per_call, uint64_t wanted_bytes,
			  struct lttng_buffers *buffers, GError **error);
