/*
 * The one place that calls a trace complete, for `ustack record`, the report and the gate. It does
 * so only on evidence: every program that was started announced itself, and every traced process
 * was seen from its beginning to its end, with all of its operations. Each lack gets a warning.
 *
 * A process vouches for its own allocator. It sends a lossy notice, before its end, of any that it
 * cannot see.
 */
#pragma once

#include "analyzer/trace/trace_state.h"

/** Weighs the evidence about @process, once all of its records have been delivered. */
void completeness_review(struct trace_state *state, struct process *process);

/** Once every process has been reviewed. @manifests is of the const struct manifest * read. */
bool completeness_decide(struct trace_state *state, const GPtrArray *manifests);
