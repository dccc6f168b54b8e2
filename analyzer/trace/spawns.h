/* Pairs each program that a traced process started with that program's own announcement. */
#pragma once

#include "analyzer/trace/trace_state.h"

/** Takes a `spawn` event. @pid is 0 if unknown, and an empty @path takes the last one back. */
void spawns_take(struct trace_state *state, struct process *parent, int32_t pid, const char *path);

/** For a @child that has just announced itself. It can do so before its parent tells of it. */
void spawns_take_child(struct trace_state *state, struct process *child);

/** At the trace's end: leaves in `spawns` all of either sort that no process answers to. */
void spawns_settle(struct trace_state *state);
