#include "emit/per_call.h"

#include "emit/announce.h"
#include "emit/stack_ids.h"

static void event_emit(struct thread *emitter, const struct op_event *event)
{
	announce_update(emitter);
	emit_op(event);
	emitter->emitted[FORM_PER_CALL]++;
}

void per_call_emit(struct thread *emitter, const struct wire_op *op, const struct walker *walker)
{
	/* No initializer: clearing it all at once costs more than the walk. */
	struct op_event event;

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

void per_call_emit_numbered(struct thread *emitter, const struct wire_op *op)
{
	struct op_event event = {.op = op};
	uint32_t id = op->stack;

	for (; id >= WIRE_FIRST_STACK && event.depth < WIRE_PER_CALL_DEPTH;
	     id = stack_node_at(id)->parent)
		event.frames[event.depth++] = stack_node_at(id)->return_address;
	event.stop = id >= WIRE_FIRST_STACK ? WIRE_STOP_DEPTH : id;
	event_emit(emitter, &event);
}
