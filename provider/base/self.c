#include "base/self.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

#include "base/assertion.h"
#include "base/system.h"

__thread struct self self __attribute__((tls_model("initial-exec")));
int32_t own_pid;
uint32_t recording_epoch;

int32_t self_tid(void)
{
	clockid_t clock;

	/* The id of a thread's CPU clock is made of the thread's own, which libc remembers. */
	if (!self.tid && pthread_getcpuclockid(pthread_self(), &clock) == 0)
		self.tid = ~(clock >> 3);
	return self.tid;
}

bool process_is_self(void)
{
	return !own_pid || SYSTEM_CALL(SYS_getpid) == own_pid;
}

void self_sleep(int64_t duration_ns)
{
	uint32_t never = 0;

	self.polls++;
	futex_wait(&never, 0, duration_ns);
}

NOINLINE struct tracer_entry tracer_enter(void)
{
	uint8_t guard = self.guard;

	self.guard = guard | GUARD_BUSY;
	SIGNAL_FENCE();
	return (struct tracer_entry){errno, guard};
}

NOINLINE void tracer_leave(const struct tracer_entry *entry)
{
	errno = entry->programs_errno;
	SIGNAL_FENCE();
	self.guard = entry->outer_guard;
}

void critical_leave(void)
{
	ASSERT(self.critical);
	SIGNAL_FENCE();
	self.critical--;
	SIGNAL_FENCE();
	if (UNLIKELY(self.deferred_signal) && !self.critical) {
		int number = self.deferred_signal;
		long pid = SYSTEM_CALL(SYS_getpid);

		self.deferred_signal = 0;
		/* Only kill() can send a real-time signal once `ulimit -i` is reached. */
		if (SYSTEM_CALL(SYS_tgkill, pid, SYSTEM_CALL(SYS_gettid), number) != 0)
			SYSTEM_CALL(SYS_kill, pid, number);
	}
	if (UNLIKELY(self.postponed_signals) && !self.critical) {
		uint64_t mask = __atomic_exchange_n(&self.postponed_signals, 0, __ATOMIC_RELAXED);

		SYSTEM_CALL(SYS_rt_sigprocmask, SIG_UNBLOCK, &mask, NULL, sizeof(mask));
	}
}
