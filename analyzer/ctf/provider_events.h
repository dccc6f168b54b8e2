/* Reads what the provider writes: operations in either form, and the modules of their stacks. */
#pragma once

#include "analyzer/ctf/event_source.h"

/** Fails if @event carries a format version that this reader does not know. */
bool provider_version_check(const struct event_view *event, GError **error);

/** Takes a `module` or `module_unload` event. */
void provider_module_take(struct trace_state *trace, struct process *process,
			  const struct event_source *source, const struct event_view *event);

/** Takes a `stacks`, `batch` or `watermark` event from @stream. */
void provider_packed_take(struct reader *reader, struct process *process,
			  const struct event_source *source, const struct event_view *event,
			  const bt_stream *stream);

/** Makes @record the operation in @event, unless its process's operations count in another form. */
void provider_op_take(struct trace_state *trace, struct thread *thread,
		      const struct event_source *source, const struct event_view *event,
		      struct record *record);
