#include "lttng/cpu_buffer_lock.h"

#include <sched.h>

#include "base/self.h"
#include "base/settings.h"
#include "base/system.h"
#include "wire/cpu_buffer_locks.h"

#define LOCK_COUNT 255
/* A writer that keeps its lock for this long is stopped, dead, or waiting for room. */
#define PATIENCE_NS (500 * NS_PER_MS)
#define MAX_MOVES 32

enum {
	LOCK_FREE,
	LOCK_TAKEN,
	LOCK_AWAITED
};

struct cpu_buffer_lock {
	uint32_t state;
	/** How often it has been released while a writer waited. */
	uint32_t turns;
} __attribute__((aligned(64)));

struct cpu_buffer_locks {
	/** A lone writer cannot lap itself, and is spared the cost. */
	int32_t first_tid;
	uint32_t is_crowded;
	struct cpu_buffer_lock cpus[LOCK_COUNT];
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

/*
 * Past the patience it takes the lock anyway. Two that then hold one only risk what LTTng does.
 * The patience is with one holder: in a long queue, a writer's own turn may take much longer.
 */
static void lock_await(struct cpu_buffer_lock *lock)
{
	int64_t begin_ns = coarse_now_ns();
	uint32_t turns = LOAD_RELAXED(lock->turns);

	while (__atomic_exchange_n(&lock->state, LOCK_AWAITED, __ATOMIC_ACQUIRE) != LOCK_FREE) {
		if (turns != LOAD_RELAXED(lock->turns)) {
			turns = LOAD_RELAXED(lock->turns);
			begin_ns = coarse_now_ns();
		}

		int64_t left_ns = PATIENCE_NS - (coarse_now_ns() - begin_ns);

		if (left_ns <= 0)
			break;
		futex_wait(&lock->state, LOCK_AWAITED, left_ns);
	}
}

static struct cpu_buffer_lock *lock_of_this_cpu(void)
{
	return &locks->cpus[(unsigned)sched_getcpu() % LOCK_COUNT];
}

static void lock_hand_on(struct cpu_buffer_lock *lock)
{
	if (__atomic_exchange_n(&lock->state, LOCK_FREE, __ATOMIC_RELEASE) != LOCK_AWAITED)
		return;
	__atomic_fetch_add(&lock->turns, 1, __ATOMIC_RELAXED);
	futex_wake(&lock->state, 1);
}

static struct cpu_buffer_lock *lock_obtain(void)
{
	for (int moves = 0;; moves++) {
		struct cpu_buffer_lock *lock = lock_of_this_cpu();
		uint32_t state = LOCK_FREE;

		if (__atomic_compare_exchange_n(&lock->state, &state, LOCK_TAKEN, false,
						__ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
			return lock;
		lock_await(lock);
		/* It may have woken on another CPU. */
		if (lock == lock_of_this_cpu() || moves == MAX_MOVES)
			return lock;
		lock_hand_on(lock);
	}
}

bool cpu_buffer_lock_take(void)
{
	if (!locks || self.lttng.cpu_buffer_lock || !locks_are_crowded())
		return false;
	self.lttng.cpu_buffer_lock = lock_obtain();
	return true;
}

void cpu_buffer_lock_release(void)
{
	struct cpu_buffer_lock *lock = self.lttng.cpu_buffer_lock;

	self.lttng.cpu_buffer_lock = NULL;
	SIGNAL_FENCE();
	if (lock)
		lock_hand_on(lock);
}
