#include "record/ring_writer.h"

#include "base/settings.h"

/* A clock that has not moved by then is too coarse to wait for. */
#define MAX_TICK_READS 1000

struct thread_state *cycles_thread;

void cycles_allow(void)
{
	/* Asking the processor is slow in a virtual machine, and a forked child need not. */
	static int8_t are_usable = -1;

	if (!settings.fast_clock || !self.thread || !self.thread->writer.ring)
		return;
	if (are_usable < 0)
		are_usable = (int8_t)cycles_are_usable();
	if (are_usable)
		STORE_RELEASE(cycles_thread, self.thread);
}

void cycles_stop(void)
{
	if (!LOAD_RELAXED(cycles_thread))
		return;
	/* Under the lock, so that no thread goes on before the ceiling is there. */
	lock_take(&tables_lock);

	struct thread_state *owner = cycles_thread;

	if (owner && !outlet_thread_is_gone(owner))
		__atomic_store_n(&owner->writer.ring->cycles_until, trace_clock_now(),
				 __ATOMIC_SEQ_CST);
	__atomic_store_n(&cycles_thread, NULL, __ATOMIC_SEQ_CST);
	lock_release(&tables_lock);
}

void clock_await_tick(void)
{
	uint64_t time = trace_clock_now();

	for (int i = 0; i < MAX_TICK_READS && trace_clock_now() == time; i++)
		continue;
}
