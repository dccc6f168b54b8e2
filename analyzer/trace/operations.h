/* Counts a process's operations as they come, in either form, so that a gap in them shows. */
#pragma once

#include "analyzer/trace/trace_state.h"

/** Takes the @sequence'th batch of @thread. */
void operations_take_batch(struct trace_state *state, struct thread *thread, uint64_t sequence,
			   const struct batch_bytes *batch);

/** Takes a batch of @process in which nothing can be trusted, not even its thread. */
void operations_take_damaged_batch(struct trace_state *state, struct process *process);

/** Takes a watermark that the provider in @process sent. */
void operations_take_watermark(struct trace_state *state, struct process *process, int64_t time_ns);

/** Makes @record the per-call operation @op, unless those of its process count in another form. */
void operations_take_call(struct trace_state *state, struct thread *thread, enum event_form form,
			  struct wire_op op, struct record *record);
