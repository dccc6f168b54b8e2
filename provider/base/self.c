#include "base/self.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

__thread struct self self;

int32_t self_tid(void)
{
	if (!self.tid)
		self.tid = gettid();
	return self.tid;
}

void critical_leave(void)
{
	SIGNAL_FENCE();
	self.critical--;
	SIGNAL_FENCE();
	if (UNLIKELY(self.deferred_signal) && !self.critical) {
		int number = self.deferred_signal;

		self.deferred_signal = 0;
		/* Only kill() can send a real-time signal once `ulimit -i` is reached. */
		if (raise(number) != 0)
			kill(getpid(), number);
	}
	if (UNLIKELY(self.postponed_signals) && !self.critical) {
		uint64_t mask = __atomic_exchange_n(&self.postponed_signals, 0, __ATOMIC_RELAXED);

		syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &mask, NULL, sizeof(mask));
	}
}
