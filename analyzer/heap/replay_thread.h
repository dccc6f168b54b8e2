/*
 * Runs a model on a thread of its own, so that reading and replaying share two cores. Records
 * travel in chunks, which also lets the model fetch a block's slot ahead of its operation.
 *
 * Only for a model whose selection is blind. That one reads no names or stacks, which the reader
 * changes as it goes, and nothing of an event but its time and process.
 */
#pragma once

#include "analyzer/heap/model.h"

/** Without a thread to be had, it replays in the caller's. Leave @model alone until its end. */
struct replay_thread *replay_thread_create(struct model *model);

/** Waits until the model has taken every record. */
void replay_thread_destroy(struct replay_thread *replay);

/** These take what a record_handler and a run_handler get. */
void replay_thread_take(struct replay_thread *replay, const struct record *record);
void replay_thread_take_run(struct replay_thread *replay, struct trace_thread *thread,
			    const struct wire_op *ops, size_t count);
