#include "analyzer/record/lttng_buffers.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "analyzer/record/record_error.h"

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)

/* A writer that finds its ring full sleeps for 100 ms, so a ring has to last while the consumer
 * daemon waits for a CPU or the disk. Larger ones slow every fork and exec. */
#define PACKED_RING_BYTES (4 * MIB)
#define PER_CALL_RING_BYTES (32 * MIB)
/* Beyond this many CPUs the default total stays the same. */
#define FULL_SIZE_CPUS 16

#define MAX_RING_BYTES (4096 * MIB)
#define MAX_SUBBUFFERS 16
#define MIN_SUBBUFFERS 4
/* Holds an event with the longest path. */
#define MIN_SUBBUFFER_BYTES (8 * KIB)
/* The metadata's ring and LTTng's other files. */
#define OTHER_SHARED_BYTES (256 * KIB)

struct buffer_limits buffer_limits_measure(void)
{
	struct buffer_limits limits = {MAX(sysconf(_SC_NPROCESSORS_CONF), 1), UINT64_MAX,
				       UINT64_MAX};
	struct rlimit file_limit;
	struct statvfs space;

	/* A tmpfs without a limit has no blocks at all. */
	if (!statvfs("/dev/shm", &space) && space.f_blocks)
		limits.shared_memory_bytes = (uint64_t)space.f_bavail * space.f_frsize;
	if (!getrlimit(RLIMIT_FSIZE, &file_limit) && file_limit.rlim_cur != RLIM_INFINITY)
		limits.file_bytes = file_limit.rlim_cur;
	return limits;
}

static uint64_t min_subbuffer_bytes(void)
{
	return MAX(MIN_SUBBUFFER_BYTES, (uint64_t)sysconf(_SC_PAGESIZE));
}

static struct lttng_buffers ring_divide(uint64_t bytes)
{
	uint64_t subbuffer_bytes = MAX(bytes / MAX_SUBBUFFERS, min_subbuffer_bytes());

	return (struct lttng_buffers){subbuffer_bytes, bytes / subbuffer_bytes};
}

static uint64_t shared_bytes_needed(const struct buffer_limits *limits, uint64_t bytes)
{
	/* Each ring has a spare sub-buffer for its reader, and its counters. */
	uint64_t extra_bytes = ring_divide(bytes).subbuffer_bytes + min_subbuffer_bytes();

	return (bytes + extra_bytes) * limits->cpus + OTHER_SHARED_BYTES;
}

bool lttng_buffers_choose(const struct buffer_limits *limits, bool per_call, uint64_t wanted_bytes,
			  struct lttng_buffers *buffers, GError **error)
{
	const uint64_t min_bytes = MIN_SUBBUFFERS * min_subbuffer_bytes();
	uint64_t bytes = min_bytes;

	if (wanted_bytes > MAX_RING_BYTES)
		return record_fail(error, RECORD_ERROR_FAILED,
				   "--buffer-size is at most %" PRIu64 " MiB",
				   MAX_RING_BYTES / MIB);
	if (wanted_bytes) {
		while (bytes < wanted_bytes)
			bytes *= 2;
	} else {
		const uint64_t full_bytes = per_call ? PER_CALL_RING_BYTES : PACKED_RING_BYTES;

		/* The program, or a second recording, may need shared memory too. */
		bytes = full_bytes;
		while (bytes > min_bytes &&
		       (bytes > limits->file_bytes / 2 ||
			bytes * limits->cpus > full_bytes * FULL_SIZE_CPUS ||
			shared_bytes_needed(limits, bytes) > limits->shared_memory_bytes / 2))
			bytes /= 2;
	}

	uint64_t needed_bytes = shared_bytes_needed(limits, bytes);

	if (limits->file_bytes < MAX(2 * bytes, OTHER_SHARED_BYTES))
		return record_fail(error, RECORD_ERROR_FAILED,
				   "`ulimit -f` limits files to %" PRIu64
				   " KiB, too little for LTTng's buffers",
				   limits->file_bytes / KIB);
	if (needed_bytes > limits->shared_memory_bytes)
		return record_fail(
			error, RECORD_ERROR_FAILED,
			"/dev/shm has %" PRIu64 " KiB free, and buffers for %" PRIu64
			" CPUs need %" PRIu64 " KiB: %senlarge /dev/shm (--shm-size in Docker)",
			limits->shared_memory_bytes / KIB, limits->cpus, needed_bytes / KIB,
			bytes > min_bytes ? "lower --buffer-size or " : "");
	*buffers = ring_divide(bytes);
	return true;
}
