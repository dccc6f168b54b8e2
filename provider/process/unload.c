#include "process/unload.h"

#include "calls/calls.h"
#include "emit/phase.h"
#include "emit/stack_ids.h"
#include "process/process.h"

void unload_notice(const void *block)
{
	struct emission emission;

	/* In a muted child another thread of the parent's may have held the lock. */
	if (phase_get() == PHASE_MUTED)
		return;
	/* LTTng unloads nothing, and may hold what a fork waits for under our lock. */
	if ((self.guard & GUARD_TRACER) || (self.thread && self.thread->gate_depth))
		return;
	calls_note_unload(block);
	lock_take(&tables_lock);

	const struct module *module = module_unload(block);

	if (module) {
		walker_forget(module->image.range);
		stack_ids_forget(module);
	}
	lock_release(&tables_lock);
	if (module && process_emit_begin(&emission)) {
		emit_module_unload(module);
		process_emit_end(&emission);
	}
}
