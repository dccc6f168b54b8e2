/* Replays one operation: what it does to the live blocks, and whom it is charged to. */
#pragma once

#include "analyzer/heap/model_state.h"

void model_take_operation(struct model *model, const struct record *record);

/** Releases @process's blocks one by one. Where cells are shared, they cannot retire with it. */
void model_abandon_blocks(struct model *model, const struct trace_process *process);
