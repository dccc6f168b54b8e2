/* An alternate signal stack has room for the program's handler, and none for LTTng. */
#pragma once

#include <stdbool.h>

bool thread_is_on_signal_stack(void);

/** With signals blocked: calls @work, on another stack if this one is a signal stack. */
void spare_stack_call(void (*work)(void *), void *data);
