#include "base/signal_mask.h"

#include <signal.h>

#include "base/self.h"
#include "base/system.h"

int signals_spared;

uint64_t signals_block(void)
{
	uint64_t mask = 0;
	sigset_t all;

	sigfillset(&all);
	if (signals_spared)
		sigdelset(&all, signals_spared);
	SYSTEM_CALL(SYS_rt_sigprocmask, SIG_BLOCK, &all, &mask, sizeof(mask));
	self.held_back_signals |= all.__val[0] & ~mask;
	return mask;
}

void signals_restore(uint64_t mask)
{
	self.held_back_signals &= mask;
	SYSTEM_CALL(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask));
}

void signals_admit(void)
{
	uint64_t admitted = self.held_back_signals;
	uint64_t mask = 0;

	if (!admitted)
		return;
	self.held_back_signals = 0;
	SYSTEM_CALL(SYS_rt_sigprocmask, SIG_UNBLOCK, &admitted, &mask, sizeof(mask));
	signals_restore(mask);
	self.held_back_signals = admitted;
}
