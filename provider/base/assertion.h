/* Checks of the tracer's own invariants, which `configure --enable-assertions` turns on. */
#pragma once

#include "compiler.h"

#ifndef USTACK_ASSERTIONS
#define USTACK_ASSERTIONS 0
#endif

#define ASSERTION_QUOTE(line) #line
#define ASSERTION_PLACE(line) __FILE__ ":" ASSERTION_QUOTE(line)

/** Never for what the program or the collector can bring about. */
#define ASSERT(condition)                                                                       \
	do {                                                                                    \
		if (USTACK_ASSERTIONS && UNLIKELY(!(condition)))                                \
			assertion_fail(ASSERTION_PLACE(__LINE__) ": failed: " #condition "\n"); \
	} while (0)

__attribute__((noreturn)) void assertion_fail(const char *message);
