/* Reads an event's own stack: its `frames`, its `ip` context, or the kernel tracer's contexts. */
#pragma once

#include "analyzer/ctf/event_layout.h"
#include "analyzer/ctf/reader_state.h"

/** Returns the user-space stack of @event, or STACK_NONE. @process is NULL if unknown. */
uint32_t event_user_stack(struct reader *reader, struct process *process,
			  const struct event_view *event);

/** Returns the `callstack_kernel` context of @event, or STACK_NONE. */
uint32_t event_kernel_stack(struct reader *reader, const struct event_view *event);
