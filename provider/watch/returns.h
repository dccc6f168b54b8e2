/*
 * Sees calls return, without touching their return addresses: a thread's own breakpoint is on the
 * instruction that its innermost open call returns to. All of this is own work.
 */
#pragma once

#include "watch/caller.h"

/** Awaits the return of @call, whose `begin_ns` it sets. */
void returns_await(struct caller *caller, struct open_call call);

/** Takes out the innermost call if it has just returned to @address with the stack pointer @sp. */
bool returns_take(struct caller *caller, uintptr_t address, uintptr_t sp, struct open_call *call);

/** Gives up on the calls that the thread, whose stack pointer is @sp, is no longer inside. */
void returns_prune(struct caller *caller, uintptr_t sp);

/** Puts the breakpoint where the innermost call returns, or with none takes it away. */
void returns_aim(struct caller *caller);
