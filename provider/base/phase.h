/* How far the process has come, as the hooks need to know it. */
#pragma once

#include <stdbool.h>

#include "compiler.h"

enum phase {
	/** A child whose fork was not followed. It records nothing. */
	PHASE_MUTED,
	/** It is not yet known whether anyone wants the process. */
	PHASE_EARLY,
	/** Nobody has wanted anything of it so far. */
	PHASE_IDLE,
	PHASE_ACTIVE,
};

/** Holds an enum phase, in a page that the kernel zeroes in any child that has its own memory. */
extern int *phase_word HIDDEN;

/** Non-zero while the hooks have work to do even if no event is enabled. */
extern int hooks_are_forced HIDDEN;

ALWAYS_INLINE enum phase phase_get(void)
{
	return LOAD_ACQUIRE(*phase_word);
}

static inline void phase_set(enum phase phase)
{
	STORE_RELEASE(*phase_word, phase);
}

static inline bool process_is_ready(void)
{
	return phase_get() >= PHASE_IDLE;
}

/** Moves the phase to its page. */
void phase_guard_against_forks(void);
