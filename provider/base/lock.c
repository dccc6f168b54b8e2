#include "base/lock.h"

#include <linux/futex.h>

#include "base/assertion.h"
#include "base/self.h"
#include "base/signal_mask.h"
#include "base/system.h"

#define HAS_WAITERS 0x80000000U
#define IS_LENT 0x40000000U
#define WAIT_SLICE_NS (100 * NS_PER_MS)
/* Longer than the kernel takes to fork a large process. */
#define LOAN_WAIT_NS (1000 * NS_PER_MS)

struct lock tables_lock, mapping_lock, signal_actions_lock;

static bool lock_swap(struct lock *lock, uint32_t from, uint32_t to)
{
	return __atomic_compare_exchange_n(&lock->owner, &from, to, false, __ATOMIC_ACQUIRE,
					   __ATOMIC_RELAXED);
}

static bool lock_wait(struct lock *lock, uint32_t tid, int64_t timeout_ns)
{
	int64_t begin_ns = coarse_now_ns();

	do {
		uint32_t owner = LOAD_RELAXED(lock->owner);

		if (!owner && lock_swap(lock, 0, tid))
			return true;
		if ((owner & IS_LENT) &&
		    ((owner & FUTEX_TID_MASK) == tid ||
		     coarse_now_ns() - begin_ns > LOAN_WAIT_NS) &&
		    lock_swap(lock, owner, tid | HAS_WAITERS))
			return true;
		if (owner && lock_swap(lock, owner, owner | HAS_WAITERS))
			futex_wait(&lock->owner, owner | HAS_WAITERS, WAIT_SLICE_NS);
		/* A garbage collector may have suspended the owner, and be waiting to suspend us
		 * too. */
		if (coarse_now_ns() - begin_ns > WAIT_SLICE_NS / 2)
			signals_admit();
	} while (coarse_now_ns() - begin_ns < timeout_ns);
	return false;
}

bool lock_take_within(struct lock *lock, int64_t timeout_ns)
{
	uint32_t tid = self_tid();

	critical_enter();
	if (lock_swap(lock, 0, tid))
		return true;
	if ((LOAD_RELAXED(lock->owner) & ~HAS_WAITERS) == tid) {
		lock->extra_holds++;
		return true;
	}

	bool taken = lock_wait(lock, tid, timeout_ns);

	if (!taken)
		critical_leave();
	return taken;
}

void lock_take(struct lock *lock)
{
	lock_take_within(lock, INT64_MAX);
}

void lock_release(struct lock *lock)
{
	ASSERT(lock->owner);
	if (lock->extra_holds) {
		lock->extra_holds--;
	} else if (__atomic_exchange_n(&lock->owner, 0, __ATOMIC_RELEASE) & HAS_WAITERS) {
		futex_wake(&lock->owner, INT32_MAX);
	}
	critical_leave();
}

bool lock_is_held(const struct lock *lock)
{
	return self.tid && (LOAD_RELAXED(lock->owner) & ~HAS_WAITERS) == (uint32_t)self.tid;
}

void lock_lend(struct lock *lock)
{
	ASSERT(lock_is_held(lock) && !lock->extra_holds);
	__atomic_fetch_or(&lock->owner, IS_LENT, __ATOMIC_RELEASE);
}

bool lock_end_loan(struct lock *lock)
{
	uint32_t owner = LOAD_RELAXED(lock->owner);

	while ((owner & IS_LENT) && !lock_swap(lock, owner, 0))
		owner = LOAD_RELAXED(lock->owner);
	if ((owner & IS_LENT) && (owner & HAS_WAITERS))
		futex_wake(&lock->owner, INT32_MAX);
	critical_leave();
	return !owner || (owner & IS_LENT);
}
