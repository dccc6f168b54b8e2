#include "lttng/per_call.h"

#include "lttng/events.h"
#include "lttng/thread_outlet.h"
#include "record/announce.h"
#include "record/stack_ids.h"

static void event_emit(struct thread_state *emitter, const struct per_call_event *event)
{
	announce_update(emitter);
	emit_op(event);
	outlet_of(emitter)->emitted[WIRE_FORM_PER_CALL]++;
}

void per_call_emit(struct thread_state *emitter, const struct wire_op *op,
		   const struct walker *walker)
{
	/* No initializer: clearing it all at once costs more than the walk. */
	struct per_call_event event;

	event.op = op;
	event.depth = 0;
	event.stop = WIRE_STOP_WHOLE;
	if (walker) {
		bool is_cut = walker->depth > WIRE_PER_CALL_DEPTH;

		event.depth = is_cut ? WIRE_PER_CALL_DEPTH : walker->depth;
		event.stop = is_cut ? WIRE_STOP_DEPTH : walker->stop;
	}
	for (uint32_t i = 0; i < WIRE_PER_CALL_DEPTH; i++)
		event.frames[i] = i < event.depth ? walker_address(walker, i) : 0;
	event_emit(emitter, &event);
}

void per_call_emit_numbered(struct thread_state *emitter, const struct wire_op *op)
{
	struct per_call_event event = {.op = op};
	uint32_t id = op->stack;

	for (; id >= WIRE_FIRST_STACK && event.depth < WIRE_PER_CALL_DEPTH;
	     id = stack_node_at(id)->parent)
		event.frames[event.depth++] = stack_node_at(id)->return_address;
	event.stop = id >= WIRE_FIRST_STACK ? WIRE_STOP_DEPTH : id;
	event_emit(emitter, &event);
}
