#include "unwind/walker.h"

/* More of the provider's own frames than this cannot be in a true stack. */
#define MAX_LEFT_OUT 64

void walker_reset(struct walker *walker, enum wire_stop stop)
{
	walker->depth = 0;
	walker->stop = stop;
	walker->reusable_in = 0;
	walker->frames[0] = (struct walked_frame){
		.sp = UINTPTR_MAX,
		.hash = walker_hash(0xc2b2ae3d27d4eb4fULL, stop),
		.stack_id = stop,
	};
}

bool walk_list_add(struct walk_list *list, uintptr_t return_address, enum frame_role role)
{
	if (++list->offered > list->max_depth + MAX_LEFT_OUT) {
		list->stop = WIRE_STOP_BAD_STACK;
		return false;
	}
	if (role == FRAME_TRACER && !list->interrupted) {
		list->is_tracers = true;
		return false;
	}
	list->has_outer_hook |= role == FRAME_PROVIDER && list->count && !list->interrupted;
	if (role == FRAME_PROVIDER || (role == FRAME_OPERATOR && !list->count))
		return true;
	if (list->count == list->max_depth) {
		list->stop = WIRE_STOP_DEPTH;
		return false;
	}
	list->walker->steps[list->count++].return_address = return_address;
	return true;
}

bool walk_list_finish(const struct walk_list *list)
{
	struct walker *walker = list->walker;

	walker->may_be_below_hook = list->has_outer_hook || list->is_tracers ||
				    (!list->interrupted && list->stop != WIRE_STOP_WHOLE);
	if (list->is_tracers)
		return false;
	walker_reset(walker, list->stop);
	walker->depth = list->count;
	for (uint32_t i = 1; i <= list->count; i++) {
		uintptr_t return_address = walker->steps[list->count - i].return_address;

		walker->frames[i] = (struct walked_frame){
			.return_address = return_address,
			.hash = walker_hash(walker->frames[i - 1].hash, return_address),
		};
	}
	return true;
}
