/*
 * Where LTTng still reads its thread-local data through the loader (see tracer_tls.h), that takes
 * that chance to free the data of libraries since unloaded and to grow the thread's table. Those
 * blocks are the program's, but nothing can be recorded in the middle of an event. So they stay
 * allocated until it can be.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/** Whether a call by the loader has come in the middle of the provider's own work. */
bool loader_has_interrupted(void);

void loader_block_defer_free(void *block);
void *loader_block_realloc(void *block, size_t size);

/** Under the guard, outside the gate: records the deferred frees. A signal handler must not make
 * them. */
void loader_blocks_release(bool frees_them);
