/*
 * Takes the process from the early phase to idle, and on to active when a session first wants it.
 * activation.c also admits and routes the operations that miss the fast path.
 */
#pragma once

#include <stdbool.h>

/** Inside the tracer, once LTTng has registered the provider: emits what was kept until now. */
void activation_end_early_phase(void);

/** Inside the tracer: starts what recording needs, unless that has been done. */
void activation_start(void);
