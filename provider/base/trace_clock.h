/* The clock that LTTng stamps events with. */
#pragma once

#include <stdint.h>

/** Follows LTTng's clock plugin from now on, if one is loaded. Returns whether one is. */
int trace_clock_adopt_plugin(void);

uint64_t trace_clock_now(void);
