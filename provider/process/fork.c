#include "process/fork.h"

#include "base/phase.h"
#include "base/signal_mask.h"
#include "base/system.h"
#include "loader/next.h"
#include "record/bypass.h"
#include "record/census.h"
#include "record/ring_writer.h"
#include "record/sampler.h"
#include "record/stack_ids.h"
#include "watch/watch.h"

#define LOCK_WAIT_NS (100 * NS_PER_MS)

/* Under signal_actions_lock from the fork's preparation to its end. */
static struct fork_entry {
	uint64_t mask;
	struct tracer_entry tracer;
	int cancel_state;
	uint64_t census_time_ns;
} forking;

/* A handler that has interrupted the owner of tables_lock may be waiting to call sigaction(). */
static void locks_take(void)
{
	for (;;) {
		lock_take(&signal_actions_lock);
		if (lock_take_within(&tables_lock, LOCK_WAIT_NS))
			return;
		lock_release(&signal_actions_lock);
		self_sleep(NS_PER_MS);
	}
}

static void fork_prepare(void)
{
	/*
	 * LTTng itself forks, to create a file. And under a signal handler that has interrupted the
	 * tracer, the child would go back to half-done work on tables that had been reset.
	 */
	self.follows_fork =
		!(self.guard & (GUARD_TRACER | GUARD_BUSY)) && !self.critical && process_is_ready();
	if (!self.follows_fork)
		return;

	struct fork_entry entry = {.mask = signals_block()};

	entry.tracer = tracer_enter();
	/* LTTng waits for its daemon at cancellation points, and fork() is none. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &entry.cancel_state);
	bypass_fork_begin();
	entry.census_time_ns = census_fork_prepare();
	locks_take();
	forking = entry;
	outlet_fork_prepare();
	/* libc goes on to lock all streams, and a thread that has one may be in malloc. */
	lock_lend(&tables_lock);
}

static void fork_leave(const struct fork_entry *entry)
{
	pthread_setcancelstate(entry->cancel_state, NULL);
	tracer_leave(&entry->tracer);
	signals_restore(entry->mask);
}

static void fork_end_in_parent(void)
{
	if (!self.follows_fork)
		return;

	struct fork_entry entry = forking;

	outlet_fork_end_in_parent();
	lock_end_loan(&tables_lock);
	lock_release(&signal_actions_lock);
	bypass_fork_end_in_parent();
	fork_leave(&entry);
	/* daemon() now calls libc's own _exit(), which no hook sees. */
	if (!self.is_in_daemon)
		return;
	census_await();
	outlet_end((struct wire_process_end){.reason = WIRE_END_EXIT}, "");
}

static void fork_end_in_child(void)
{
	if (!self.follows_fork) {
		outlet_fork_abandon();
		return;
	}
	bypass_fork_end_in_child();
	/* A thread that is not here was in the middle of a change, so the child stays muted. */
	if (!lock_end_loan(&tables_lock)) {
		tables_lock = (struct lock){0};
		lock_release(&signal_actions_lock);
		outlet_fork_abandon();
		fork_leave(&forking);
		return;
	}
	self.tid = self.deferred_signal = 0;
	self.is_plainly_packed = self.is_in_daemon = false;
	own_pid = self_tid();
	cycles_thread = NULL;
	mapping_lock = (struct lock){0};
	watch_reset_in_child();
	threads_reset_in_child();
	stack_ids_reset_in_child();
	sampler_reset_in_child();
	lock_release(&signal_actions_lock);
	census_fork_end_in_child(forking.census_time_ns);
	outlet_fork_end_in_child();
	watch_resume();
	fork_leave(&forking);
}

/*
 * An attached guest's handlers are outside the program's, so they can hold no lock across the fork:
 * its owner could be waiting in one of those for a thread that is waiting for the lock in malloc.
 * The child drops what another thread was in the middle of instead.
 */
static void attached_fork_end_in_child(void)
{
	if (self.guard & GUARD_BUSY || self.critical) {
		outlet_fork_abandon();
		return;
	}
	if (tables_lock.owner) {
		tables_lock = (struct lock){0};
		modules_restart();
		sampler_abandon();
	}
	phase_set(PHASE_IDLE);
	fork_prepare();
	fork_end_in_child();
}

void fork_register_handlers(void)
{
	static bool are_registered;

	if (__atomic_exchange_n(&are_registered, true, __ATOMIC_RELAXED))
		return;

	TRACER_SCOPE(entry);

	if (next.is_attached) {
		next.__register_atfork(NULL, NULL, attached_fork_end_in_child, NULL);
		return;
	}
	/* An allocator registers its own when it is first used. glibc's has none. */
	if (next.allocator.end)
		next.free(next.malloc(1));
	/*
	 * Through the hooks, so that a guest in the same process registers first. The threads that
	 * the provider's handler starts in a child must find the guest ready.
	 */
	__register_atfork(fork_prepare, fork_end_in_parent, fork_end_in_child, NULL);
}
