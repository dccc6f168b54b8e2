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

/* Takes the walker's result, and returns its innermost frame. */
static const uint64_t *event_stack_update(struct event_stack *stack, const struct walker *walker)
{
	uint64_t *end = stack->frames + WIRE_MAX_DEPTH;
	uint32_t old_depth = stack->depth;

	/* If a signal handler jumps out from here, none of it is to be trusted. */
	stack->depth = 0;
	SIGNAL_FENCE();
	for (uint32_t i = walker->depth;
	     i && (i > old_depth || stack->hashes[i] != walker->frames[i].hash); i--) {
		stack->hashes[i] = walker->frames[i].hash;
		*(end - i) = walker->frames[i].return_address;
	}
	SIGNAL_FENCE();
	stack->depth = walker->depth;
	return end - walker->depth;
}

void per_call_emit(struct thread_state *emitter, const struct wire_op *op,
		   const struct walker *walker)
{
	struct event_stack *stack = &outlet_of(emitter)->stack;
	struct per_call_event event = {op, stack->frames + WIRE_MAX_DEPTH, 0, WIRE_STOP_WHOLE};

	if (walker) {
		bool is_cut = walker->depth > WIRE_PER_CALL_DEPTH;

		event.frames = event_stack_update(stack, walker);
		event.depth = is_cut ? WIRE_PER_CALL_DEPTH : walker->depth;
		event.stop = is_cut ? WIRE_STOP_DEPTH : walker->stop;
	}
	event_emit(emitter, &event);
}

void per_call_emit_numbered(struct thread_state *emitter, const struct wire_op *op)
{
	uint64_t frames[WIRE_PER_CALL_DEPTH] = {0};
	struct per_call_event event = {.op = op, .frames = frames};
	uint32_t id = op->stack;

	for (; id >= WIRE_FIRST_STACK && event.depth < WIRE_PER_CALL_DEPTH;
	     id = stack_node_at(id)->parent)
		frames[event.depth++] = stack_node_at(id)->return_address;
	event.stop = id >= WIRE_FIRST_STACK ? WIRE_STOP_DEPTH : id;
	event_emit(emitter, &event);
}
