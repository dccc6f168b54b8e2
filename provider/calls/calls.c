#include "calls/calls.h"

#include "calls/call_events.h"
#include "calls/forwarders.h"
#include "calls/hits.h"
#include "calls/returns.h"
#include "calls/slots.h"
#include "calls/trap_signal.h"
#include "emit/phase.h"
#include "process/descriptors.h"
#include "process/next.h"
#include "process/process.h"

static bool is_new_child;

static void jump_note(uintptr_t sp)
{
	if (!calling.caller || !calling.caller->open_count || calling.is_paused)
		return;

	struct own_work work = own_work_begin();

	returns_prune(calling.caller, sp);
	returns_aim(calling.caller);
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

	next_resolve();
	if (plan_fetch())
		forwarders_install();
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

void calls_pause(void)
{
	calling.is_paused = true;
}

void calls_resume(void)
{
	if (is_new_child && phase_get() != PHASE_MUTED) {
		slots_open();
		if (calling.caller) {
			caller_reopen_in_child(calling.caller);
			returns_aim(calling.caller);
		}
	}
	is_new_child = false;
	call_events_replay();
	calling.is_paused = false;
}

void calls_reset_in_child(void)
{
	calls_pause();
	is_new_child = true;
	slots_close();
	callers_close_in_child();
	plan_account(true);
}

void calls_note_unload(const void *block)
{
	if (!plan.slot_count || _r_debug.r_state != RT_DELETE || !process_is_self())
		return;

	struct own_work work = own_work_begin();

	slots_forget(block);
	own_work_end(work);
}

void calls_account(void)
{
	struct own_work work = own_work_begin();

	slots_account();
	plan_account(false);
	own_work_end(work);
}
