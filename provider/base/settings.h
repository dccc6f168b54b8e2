/* The tracer's settings, from the environment. ustack-events(7) describes them. */
#pragma once

#include <stdint.h>

#include "compiler.h"

struct tracer_settings {
	uint64_t token;
	uint64_t sample_bytes;
	uint64_t free_stacks;
	uint64_t fast_clock;
	uint64_t stall_ms;
	/** The name of a variable whose value could not be read, and was ignored. */
	const char *malformed;
};

extern struct tracer_settings settings HIDDEN;

/** As secure_getenv(), but it also works before libc's constructor has run. */
const char *setting_find(const char *name);

/** Reads them, the first time. */
void settings_load(void);

/** Reads them anew, from @strings in place of the environment: NAME=VALUE, up to an empty one. */
void settings_replace(const char *strings);
