/* The per-call form: an event for each operation, with its frames in it. */
#pragma once

#include "record/thread.h"

/** Inside the emit section: emits @op with the innermost frames of @walker's result, or none if
 * NULL. */
void per_call_emit(struct thread_state *emitter, const struct wire_op *op,
		   const struct walker *walker);

/** Likewise, with the frames of the stack id in @op. */
void per_call_emit_numbered(struct thread_state *emitter, const struct wire_op *op);
