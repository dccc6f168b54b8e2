#include "emit/gate.h"

#include <errno.h>
#include <pthread.h>

#include "base/system.h"
#include "emit/turns.h"

#define CLOSED 0x80000000U
#define POLL_NS 50000
#define MAX_DRAIN_WAIT_NS (2000 * NS_PER_MS)
/* An exec that has neither failed nor killed us by then is not worth waiting for. */
#define MAX_HOLD_NS (30000 * NS_PER_MS)

/* 0 while open; otherwise the holder's thread id, perhaps with CLOSED. */
static uint32_t holder;

static bool is_open_to(const struct thread *thread, uint32_t state)
{
	return !state || (state & ~CLOSED) == (uint32_t)thread->tid;
}

/* Returns false if the gate closes instead of opening. */
static bool gate_wait(const struct thread *thread)
{
	int64_t begin_ns = coarse_now_ns();
	int saved_errno = errno;
	uint32_t state;

	while (!is_open_to(thread, state = LOAD_ACQUIRE(holder)) && !(state & CLOSED) &&
	       coarse_now_ns() - begin_ns < MAX_HOLD_NS)
		futex_wait(&holder, state, 100 * NS_PER_MS);
	errno = saved_errno;
	return is_open_to(thread, state);
}

bool gate_enter(struct thread *thread)
{
	critical_enter();
	/* Either this thread sees the holder, or the holder sees this thread. */
	while (!__atomic_fetch_add(&thread->gate_depth, 1, __ATOMIC_SEQ_CST)) {
		if (LIKELY(is_open_to(thread, __atomic_load_n(&holder, __ATOMIC_SEQ_CST)))) {
			thread->saved_errno = errno;
			pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &thread->saved_cancel_state);
			break;
		}
		STORE_RELEASE(thread->gate_depth, 0);
		if (!gate_wait(thread)) {
			critical_leave();
			return false;
		}
	}
	return true;
}

void gate_leave(struct thread *thread)
{
	int cancel_state = thread->saved_cancel_state;
	uint32_t depth = thread->gate_depth - 1;

	if (!depth)
		errno = thread->saved_errno;
	STORE_RELEASE(thread->gate_depth, depth);
	critical_leave();
	if (!depth)
		pthread_setcancelstate(cancel_state, NULL);
}

bool gate_hold(struct thread *thread)
{
	uint32_t state = 0;

	/* From a handler that interrupted an event: those that it waits for may need its turn. */
	turn_end();
	while (!__atomic_compare_exchange_n(&holder, &state, thread->tid, false, __ATOMIC_SEQ_CST,
					    __ATOMIC_SEQ_CST) &&
	       !is_open_to(thread, state)) {
		if (!gate_wait(thread))
			return false;
		state = 0;
	}

	int64_t begin_ns = coarse_now_ns();

	FOR_EACH_THREAD (other)
		while (other != thread && __atomic_load_n(&other->gate_depth, __ATOMIC_SEQ_CST) &&
		       coarse_now_ns() - begin_ns < MAX_DRAIN_WAIT_NS)
			sleep_ns(POLL_NS);
	return true;
}

void gate_reopen(void)
{
	STORE_RELEASE(holder, 0);
	futex_wake(&holder);
}

void gate_close(void)
{
	__atomic_fetch_or(&holder, CLOSED, __ATOMIC_RELEASE);
	futex_wake(&holder);
}

bool gate_is_held_by(const struct thread *thread)
{
	return LOAD_RELAXED(holder) == (uint32_t)thread->tid;
}

bool gate_is_closed_by(const struct thread *thread)
{
	return LOAD_RELAXED(holder) == (CLOSED | thread->tid);
}
