#include "analyzer/ctf/event_stack.h"

/** Follows the last frame of a stack that the kernel's tracer has cut. */
#define CUT_MARKER UINT64_MAX

static uint32_t stack_without_modules(struct stack_table *table, const struct module *module,
				      const uint64_t *addresses, size_t count, uint32_t stack)
{
	while (count--) {
		struct location location = {.module = module, .address = addresses[count]};

		stack = stack_table_push(table, stack,
					 stack_table_intern_location(table, &location));
	}
	return stack;
}

static size_t callstack_read(const struct event_view *event, enum event_field field,
			     uint64_t *addresses, enum wire_stop *stop)
{
	size_t count = event_addresses(event, field, addresses, STACK_MAX_DEPTH);

	*stop = count == STACK_MAX_DEPTH ? WIRE_STOP_DEPTH : WIRE_STOP_WHOLE;
	for (size_t i = 0; i < count; i++) {
		if (addresses[i] == CUT_MARKER || addresses[i] == UINT32_MAX) {
			*stop = WIRE_STOP_DEPTH;
			return i;
		}
	}
	return count;
}

/*
 * The kernel follows frame pointers blindly, so all that follows an address outside every module
 * is garbage. The first entry is the instruction pointer, which is always real.
 */
static size_t user_callstack_read(const struct process *process, const struct event_view *event,
				  uint64_t *addresses, enum wire_stop *stop)
{
	size_t count = callstack_read(event, CONTEXT_CALLSTACK_USER, addresses, stop);

	for (size_t i = 1; i < count; i++) {
		if (!process || !module_map_find(&process->code.space->map, addresses[i])) {
			*stop = WIRE_STOP_BAD_STACK;
			return i;
		}
	}
	return count;
}

static size_t frames_read(const struct event_view *event, uint64_t *addresses, enum wire_stop *stop)
{
	uint64_t depth =
		event_has(event, FIELD_DEPTH) ? event_integer(event, FIELD_DEPTH) : UINT64_MAX;
	size_t count = event_addresses(event, FIELD_FRAMES, addresses, MIN(depth, STACK_MAX_DEPTH));
	uint64_t given = event_integer(event, FIELD_STOP);

	if (count == STACK_MAX_DEPTH)
		*stop = WIRE_STOP_DEPTH;
	else if (given && given < WIRE_STOP_COUNT)
		*stop = given;
	else
		*stop = event_integer(event, FIELD_TRUNCATED) ? WIRE_STOP_DEPTH : WIRE_STOP_WHOLE;
	return count;
}

uint32_t event_user_stack(struct reader *reader, struct process *process,
			  const struct event_view *event)
{
	uint64_t addresses[STACK_MAX_DEPTH];
	enum wire_stop stop = WIRE_STOP_DEPTH;
	size_t count;

	if (event->layout->type == EVENT_SLOW_SAMPLE)
		return STACK_NONE;
	if (event_has(event, FIELD_FRAMES)) {
		count = frames_read(event, addresses, &stop);
	} else if (event_has(event, CONTEXT_CALLSTACK_USER)) {
		count = user_callstack_read(process, event, addresses, &stop);
	} else {
		addresses[0] = event_integer(event, CONTEXT_IP);
		if (!addresses[0])
			return STACK_NONE;
		count = 1;
	}
	if (!process)
		return stack_without_modules(reader->trace.stacks, NULL, addresses, count, stop);
	process->code.has_own_stacks |= !event_has(event, CONTEXT_CALLSTACK_USER);
	return address_space_stack(process->code.space, addresses, count, stop, event->time_ns);
}

uint32_t event_kernel_stack(struct reader *reader, const struct event_view *event)
{
	static const struct module kernel = {.kind = MODULE_KERNEL, .path = "[kernel]"};
	uint64_t addresses[STACK_MAX_DEPTH];
	enum wire_stop stop;
	size_t count = event->layout->type == EVENT_SLOW_SAMPLE
			       ? frames_read(event, addresses, &stop)
			       : callstack_read(event, CONTEXT_CALLSTACK_KERNEL, addresses, &stop);

	if (!count)
		return STACK_NONE;
	return stack_without_modules(reader->trace.stacks,
				     module_set_intern(&reader->trace.modules, &kernel), addresses,
				     count, stop);
}
