/* Replays one operation: what it does to the live blocks, and whom it is charged to. */
#pragma once

#include "analyzer/heap/brief_record.h"
#include "analyzer/heap/model_state.h"

void model_take_operation(struct model *model, const struct record *record);

/**
 * As model_take_briefs(), for as long as the records are operations, and come before the model's
 * next moment. Returns the first that it has left.
 */
const struct brief_record *model_take_operations(struct model *model,
						 const struct brief_record *first,
						 const struct brief_record *end);

/** Releases @process's blocks one by one. Where cells are shared, they cannot retire with it. */
void model_abandon_blocks(struct model *model, const struct trace_process *process);
