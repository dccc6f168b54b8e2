/*
 * A lock that its owner may take again, even from a signal handler, so that a handler which ends
 * the process cannot deadlock on the code that it interrupted. Zeroed, it is free.
 *
 * The order is: mapping_lock, the emit section, a thread's ring, signal_actions_lock, tables_lock.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "compiler.h"

struct lock {
	uint32_t owner;
	uint32_t extra_holds;
};

/** Guards changes to the modules, the stack ids and the other tables that threads share. */
extern struct lock tables_lock HIDDEN;

/** Keeps the records of mmap, munmap and mremap in the order of the calls. */
extern struct lock mapping_lock HIDDEN;

/** Held around each change of a signal's action. */
extern struct lock signal_actions_lock HIDDEN;

void lock_take(struct lock *lock);
void lock_release(struct lock *lock);

/** Returns false if the lock is still another's after @timeout_ns. */
bool lock_take_within(struct lock *lock, int64_t timeout_ns);

/** Whether the calling thread has it. */
bool lock_is_held(const struct lock *lock);

/**
 * For an owner that changes nothing more, and may have to wait for a thread that wants the lock.
 * Whoever has waited for a second then takes it over. Only one thread at a time may lend a lock.
 */
void lock_lend(struct lock *lock);

/** In place of lock_release(). Returns false if another thread has the lock now. */
bool lock_end_loan(struct lock *lock);
