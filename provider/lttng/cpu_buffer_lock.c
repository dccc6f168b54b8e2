#include "lttng/cpu_buffer_lock.h"

#include <sched.h>

#include "base/self.h"
#include "base/settings.h"
#include "base/system.h"
#include "wire/cpu_buffer_locks.h"

#define LOCK_COUNT 255
/* A writer that keeps its lock for this long is stopped, dead, or waiting for room. */
#define PATIENCE_NS (500 * NS_PER_MS)
#define MAX_MOVES 3

enum {
	LOCK_FREE,
	LOCK_TAKEN,
	LOCK_AWAITED
};

struct cpu_buffer_locks {
	/** A lone writer cannot lap itself, and is spared the cost. */
	int32_t first_tid;
	uint32_t is_crowded;
	struct {
		uint32_t state;
	} __attribute__((aligned(64))) cpus[LOCK_COUNT];
};

_Static_assert(sizeof(struct cpu_buffer_locks) == CPU_BUFFER_LOCKS_BYTES,
	       "the file holds the locks");

static struct cpu_buffer_locks *locks;

static struct cpu_buffer_locks *locks_map(const char *path)
{
	int fd = memfd_open(path, MEMFD_LINK(CPU_BUFFER_LOCKS_NAME));

	if (fd < 0)
		return NULL;

	struct cpu_buffer_locks *mapped = file_map(fd, sizeof(*mapped));

	file_close(fd);
	return mapped;
}

void cpu_buffer_locks_open(void)
{
	const char *path = setting_find(CPU_BUFFER_LOCKS_VARIABLE);

	if (setting_find("LTTNG_UST_ALLOW_BLOCKING"))
		locks = (path ? locks_map(path) : NULL) ?: pages_map_shared(sizeof(*locks));
}

static bool locks_are_crowded(void)
{
	if (LOAD_RELAXED(locks->is_crowded))
		return true;

	int32_t tid = self_tid();
	int32_t first = LOAD_RELAXED(locks->first_tid);

	if (first == tid || self.guard & GUARD_TRACER ||
	    (!first && __atomic_compare_exchange_n(&locks->first_tid, &first, tid, false,
						   __ATOMIC_RELAXED, __ATOMIC_RELAXED)))
		return false;
	STORE_RELAXED(locks->is_crowded, true);
	return true;
}

/* Past the patience it takes the lock anyway. Two that then hold one only risk what LTTng does. */
static void word_await(uint32_t *word)
{
	int64_t begin_ns = coarse_now_ns();

	while (__atomic_exchange_n(word, LOCK_AWAITED, __ATOMIC_ACQUIRE) != LOCK_FREE) {
		int64_t left_ns = PATIENCE_NS - (coarse_now_ns() - begin_ns);

		if (left_ns <= 0)
			break;
		if (futex_wait(word, LOCK_AWAITED, left_ns) == 0)
			begin_ns = coarse_now_ns();
	}
}

static uint32_t *word_of_this_cpu(void)
{
	return &locks->cpus[(unsigned)sched_getcpu() % LOCK_COUNT].state;
}

static void word_release(uint32_t *word)
{
	if (__atomic_exchange_n(word, LOCK_FREE, __ATOMIC_RELEASE) == LOCK_AWAITED)
		futex_wake(word, 1);
}

static uint32_t *word_take(void)
{
	for (int moves = 0;; moves++) {
		uint32_t *word = word_of_this_cpu();
		uint32_t state = LOCK_FREE;

		if (__atomic_compare_exchange_n(word, &state, LOCK_TAKEN, false, __ATOMIC_ACQUIRE,
						__ATOMIC_RELAXED))
			return word;
		word_await(word);
		/* It may have woken on another CPU. */
		if (word == word_of_this_cpu() || moves == MAX_MOVES)
			return word;
		word_release(word);
	}
}

bool cpu_buffer_lock_take(void)
{
	if (!locks || self.lttng.cpu_buffer_lock || !locks_are_crowded())
		return false;
	self.lttng.cpu_buffer_lock = word_take();
	return true;
}

void cpu_buffer_lock_release(void)
{
	uint32_t *word = self.lttng.cpu_buffer_lock;

	self.lttng.cpu_buffer_lock = NULL;
	SIGNAL_FENCE();
	if (word)
		word_release(word);
}
