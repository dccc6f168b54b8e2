#include "process/unload.h"

#include "base/phase.h"
#include "record/announce.h"
#include "record/stack_ids.h"
#include "watch/watch.h"

void unload_notice(const void *block)
{
	/* In a muted child another thread of the parent's may have held the lock. */
	if (phase_get() == PHASE_MUTED)
		return;
	/* LTTng unloads nothing, and may hold what a fork waits for under our lock. */
	if ((self.guard & GUARD_TRACER) || self.critical)
		return;
	watch_note_unload(block);
	lock_take(&tables_lock);

	const struct loaded_module *module = module_unload(block);

	if (module) {
		walker_forget(module->image.range);
		stack_ids_forget(module);
	}
	lock_release(&tables_lock);
	if (module)
		announce_event(&(struct wire_event){.type = WIRE_EVENT_MODULE_UNLOAD,
						    .module_id = module->id});
}

void unloads_catch_up(void)
{
	while (phase_get() != PHASE_MUTED && !(self.guard & GUARD_TRACER) && !self.critical) {
		lock_take(&tables_lock);

		const void *link_map = modules_find_unloaded();

		lock_release(&tables_lock);
		if (!link_map)
			return;
		unload_notice(link_map);
	}
}
