#include "watch/watch.h"

#include "base/phase.h"
#include "lttng/descriptors.h"
#include "lttng/ending.h"
#include "lttng/originals.h"
#include "watch/call_events.h"
#include "watch/forwarders.h"
#include "watch/hits.h"
#include "watch/returns.h"
#include "watch/slots.h"
#include "watch/trap_signal.h"

static bool is_new_child;

static void jump_note(uintptr_t sp)
{
	if (!self.watch.caller || !self.watch.caller->open_count || self.watch.is_paused)
		return;

	struct own_work work = own_work_begin();

	returns_prune(self.watch.caller, sp);
	returns_aim(self.watch.caller);
	own_work_end(work);
}

static void misses_account(void)
{
	struct own_work work = own_work_begin();

	slots_account();
	plan_account(false);
	own_work_end(work);
}

const struct calls_services *ustack_calls_start(void)
{
	static const struct calls_services services = {
		trap_signal_change_mask,
		trap_signal_begin_wait,
		trap_signal_end_wait,
		jump_note,
	};
	struct own_work work = own_work_begin();

	originals_resolve();
	if (plan_fetch()) {
		forwarders_install();
		ending_listener = misses_account;
	}
	if (plan.slot_count) {
		/* A breakpoint may be on one of them, so they must really be called. */
		next.operators_are_plain = false;
		descriptors_make_room();
		hits_start();
		slots_open();
		slots_update();
	}
	own_work_end(work);
	return plan.slot_count ? &services : NULL;
}

void watch_pause(void)
{
	self.watch.is_paused = true;
}

void watch_resume(void)
{
	if (is_new_child && phase_get() != PHASE_MUTED) {
		slots_open();
		if (self.watch.caller) {
			caller_reopen_in_child(self.watch.caller);
			returns_aim(self.watch.caller);
		}
	}
	is_new_child = false;
	call_events_replay();
	self.watch.is_paused = false;
}

void watch_reset_in_child(void)
{
	watch_pause();
	is_new_child = true;
	slots_close();
	callers_close_in_child();
	plan_account(true);
}

void watch_note_unload(const void *block)
{
	if (!plan.slot_count || loader_debug()->base.r_state != RT_DELETE || !process_is_self())
		return;

	struct own_work work = own_work_begin();

	slots_forget(block);
	own_work_end(work);
}
