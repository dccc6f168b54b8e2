/* The provider's settings, from the environment. docs/provider.md describes them. */
#pragma once

#include <stdint.h>

#include "base/compiler.h"

struct options {
	uint64_t token;
	uint64_t sample_bytes;
	uint64_t free_stacks;
	uint64_t fast_clock;
	uint64_t stall_ms;
	/** The name of a variable whose value could not be read, and was ignored. */
	const char *malformed;
};

extern struct options options HIDDEN;

/** Reads them once. Does nothing until libc has set the environment up. */
void options_load(void);
