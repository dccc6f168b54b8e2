/* The per-call form: an event for each operation, with its frames in it. */
#pragma once

#include "emit/thread.h"

/** Inside the gate: emits @op with the innermost frames of @walker's result, or none if NULL. */
void per_call_emit(struct thread *emitter, const struct wire_op *op, const struct walker *walker);

/** Likewise, with the frames of the stack id in @op. */
void per_call_emit_numbered(struct thread *emitter, const struct wire_op *op);
