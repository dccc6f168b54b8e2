#include "unwind/walk_library.h"

#include <unwind.h>

#include "base/self.h"

struct library_walk {
	struct walk_list list;
	bool awaits_signal;
	bool has_stopped;
	/* Of the last frame. */
	const struct loaded_module *module;
};

static _Unwind_Reason_Code frame_visit(struct _Unwind_Context *context, void *data)
{
	struct library_walk *walk = data;
	int is_interrupted = 0;
	uintptr_t address = _Unwind_GetIPInfo(context, &is_interrupted);

	if (walk->awaits_signal && !is_interrupted)
		return _URC_NO_REASON;
	walk->list.interrupted |= is_interrupted && !walk->awaits_signal;
	walk->awaits_signal = false;
	/* The unwinder reports the end of a whole stack as a frame at 0. */
	if (address) {
		address += is_interrupted;
		walk->module = module_at(address - 1);
	}
	walk->has_stopped =
		!address || !walk_list_add(&walk->list, address,
					   walk->module ? module_role_at(walk->module, address - 1)
							: FRAME_PROGRAM);
	return walk->has_stopped ? _URC_END_OF_STACK : _URC_NO_REASON;
}

bool walk_library(struct walker *walker, bool from_signal, uint32_t max_depth)
{
	struct library_walk walk = {
		.list = {.walker = walker, .max_depth = max_depth},
		.awaits_signal = from_signal,
	};

	TRACER_SCOPE(entry);

	_Unwind_Backtrace(frame_visit, &walk);
	/* The loader's entry point, below every constructor, has no unwind data. */
	if (!walk.has_stopped && !(walk.module && walk.module->is_loader))
		walk.list.stop = WIRE_STOP_NO_UNWIND_INFO;
	return walk_list_finish(&walk.list);
}
