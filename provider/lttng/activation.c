#include "lttng/activation.h"

#include "base/phase.h"
#include "base/settings.h"
#include "lttng/background.h"
#include "lttng/early.h"
#include "lttng/emit_section.h"
#include "lttng/fatal_signals.h"
#include "lttng/per_call.h"
#include "lttng/private_ring.h"
#include "lttng/resident.h"
#include "record/announce.h"
#include "record/recorder.h"

/* Under tables_lock. Returns whether this call made the change. */
static bool phase_activate(void)
{
	if (phase_get() != PHASE_IDLE)
		return false;
	/* Any other thread that records passes the slow path first, and takes this back. */
	if (!(self.guard & GUARD_TRACER))
		cycles_allow();
	phase_set(PHASE_ACTIVE);
	return true;
}

static void services_start(void)
{
	resident_open();
	fatal_signals_arm();
	announce_event(NULL);
	background_start();
}

void activation_start(void)
{
	lock_take(&tables_lock);

	bool is_activated = phase_activate();

	lock_release(&tables_lock);
	if (is_activated)
		services_start();
}

void activation_end_early_phase(void)
{
	bool is_wanted = outlet_is_wanted();
	struct thread_state *thread = is_wanted ? thread_current() : NULL;
	bool is_inside = thread && outlet_section_enter(thread);

	lock_take(&tables_lock);
	if (is_inside)
		early_replay(thread);
	early_discard();
	phase_set(PHASE_IDLE);
	STORE_RELAXED(hooks_are_forced, 0);

	bool is_activated = is_wanted && phase_activate();

	lock_release(&tables_lock);
	if (is_inside)
		outlet_section_leave(thread);
	if (is_activated)
		services_start();
}

/* LTTng caches the ids of a thread that emits, and a vfork child would leave its own there. */
static bool thread_may_emit(void)
{
	return self.thread || process_is_self();
}

bool outlet_is_open(void)
{
	return phase_get() == PHASE_ACTIVE && outlet_is_wanted() && thread_may_emit();
}

bool outlet_admit(bool is_release)
{
	if (!thread_may_emit())
		return false;
	if (phase_get() == PHASE_EARLY)
		settings_load();
	if (phase_get() != PHASE_IDLE)
		return true;
	/*
	 * Activating starts a thread, and glibc frees under a lock that this needs. No block has
	 * been recorded yet, so no release is missed.
	 */
	if (is_release || !outlet_is_wanted())
		return false;
	activation_start();
	return true;
}

bool outlet_preview(struct thread_state *thread, const struct wire_op *op,
		    const struct walker *walker)
{
	if (phase_get() == PHASE_EARLY) {
		struct wire_op numbered = *op;

		numbered.stack = walker ? stack_id_of(&thread->walker) : WIRE_NO_STACK;
		if (early_keep(thread, &numbered))
			return false;
	}
	if (per_call_is_enabled(op->type) && outlet_section_enter(thread)) {
		per_call_emit(thread, op, walker);
		outlet_section_leave(thread);
	}
	if (!packed_is_enabled() || !emit_section_is_closed_by(thread))
		return packed_is_enabled();

	/* An exit handler that runs after ours: any operation may be the last. */
	recorder_append(thread, *op, walker);
	if (outlet_section_enter(thread)) {
		rings_flush(thread, UINT64_MAX);
		outlet_section_leave(thread);
	}
	return false;
}
