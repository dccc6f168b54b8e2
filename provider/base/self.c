#include "base/self.h"

#include <signal.h>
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
		raise(number);
	}
}
