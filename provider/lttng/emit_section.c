#include "lttng/emit_section.h"

#include <pthread.h>

#include "base/assertion.h"
#include "base/system.h"
#include "lttng/cpu_buffer_lock.h"
#include "lttng/thread_outlet.h"

#define CLOSED 0x80000000U
#define POLL_NS 50000
#define MAX_DRAIN_WAIT_NS (2000 * NS_PER_MS)
/* An exec that has neither failed nor killed us by then is not worth waiting for. */
#define MAX_HOLD_NS (30000 * NS_PER_MS)

/* 0 while open; otherwise the holder's thread id, perhaps with CLOSED. */
static uint32_t holder;

static bool is_open_to(const struct thread_state *thread, uint32_t state)
{
	return !state || (state & ~CLOSED) == (uint32_t)thread->tid;
}

/* Returns false if the section closes instead of opening. */
static bool emit_section_wait(const struct thread_state *thread)
{
	int64_t begin_ns = coarse_now_ns();
	uint32_t state;

	while (!is_open_to(thread, state = LOAD_ACQUIRE(holder)) && !(state & CLOSED) &&
	       coarse_now_ns() - begin_ns < MAX_HOLD_NS)
		futex_wait(&holder, state, 100 * NS_PER_MS);
	return is_open_to(thread, state);
}

bool outlet_section_enter(struct thread_state *thread)
{
	ASSERT(self.guard && thread == self.thread);
	critical_enter();
	/* Either this thread sees the holder, or the holder sees this thread. */
	while (!__atomic_fetch_add(&outlet_of(thread)->section_depth, 1, __ATOMIC_SEQ_CST)) {
		if (LIKELY(is_open_to(thread, __atomic_load_n(&holder, __ATOMIC_SEQ_CST)))) {
			pthread_setcancelstate(PTHREAD_CANCEL_DISABLE,
					       &outlet_of(thread)->saved_cancel_state);
			break;
		}
		STORE_RELEASE(outlet_of(thread)->section_depth, 0);
		if (!emit_section_wait(thread)) {
			critical_leave();
			return false;
		}
	}
	return true;
}

void outlet_section_leave(struct thread_state *thread)
{
	int cancel_state = outlet_of(thread)->saved_cancel_state;
	uint32_t depth = outlet_of(thread)->section_depth - 1;

	STORE_RELEASE(outlet_of(thread)->section_depth, depth);
	critical_leave();
	if (!depth)
		pthread_setcancelstate(cancel_state, NULL);
}

bool emit_section_hold(struct thread_state *thread)
{
	uint32_t state = 0;

	/* From a handler that interrupted an event: those that it waits for may need its lock. */
	cpu_buffer_lock_release();
	while (!__atomic_compare_exchange_n(&holder, &state, thread->tid, false, __ATOMIC_SEQ_CST,
					    __ATOMIC_SEQ_CST) &&
	       !is_open_to(thread, state)) {
		if (!emit_section_wait(thread))
			return false;
		state = 0;
	}

	int64_t begin_ns = coarse_now_ns();

	FOR_EACH_THREAD (other)
		while (other != thread && outlet_of(other) &&
		       __atomic_load_n(&outlet_of(other)->section_depth, __ATOMIC_SEQ_CST) &&
		       coarse_now_ns() - begin_ns < MAX_DRAIN_WAIT_NS)
			self_sleep(POLL_NS);
	return true;
}

void emit_section_reopen(void)
{
	STORE_RELEASE(holder, 0);
	futex_wake(&holder, INT32_MAX);
}

void emit_section_close(void)
{
	__atomic_fetch_or(&holder, CLOSED, __ATOMIC_RELEASE);
	futex_wake(&holder, INT32_MAX);
}

bool emit_section_is_held_by(const struct thread_state *thread)
{
	return LOAD_RELAXED(holder) == (uint32_t)thread->tid;
}

bool emit_section_is_closed_by(const struct thread_state *thread)
{
	return LOAD_RELAXED(holder) == (CLOSED | thread->tid);
}
