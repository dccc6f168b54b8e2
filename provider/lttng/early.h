/*
 * Operations from before the provider's constructor, such as those of other libraries'. Nobody
 * knows yet whether a session wants them, so they are kept until it has run.
 */
#pragma once

#include "record/thread.h"

/** Keeps @op and returns true, unless the early phase has ended in the meantime. */
bool early_keep(struct thread_state *thread, const struct wire_op *op);

/** Under tables_lock and inside the emit section: emits what was kept. */
void early_replay(struct thread_state *emitter);

/** Whether what was kept is a parent's, because a constructor forked. */
bool early_is_inherited(void);

/** Under tables_lock. */
void early_discard(void);
