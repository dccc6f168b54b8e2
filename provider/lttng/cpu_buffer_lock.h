/*
 * One writer at a time in each CPU's buffer. A thread that is preempted inside an event keeps its
 * sub-buffer open. When others have come round to that again, lib_ring_buffer_try_reserve_slow() in
 * liblttng-ust 2.13 to 2.15 drops their events, even in a channel that blocks. So where waiting is
 * allowed, they wait for it here. What LTTng still drops, it counts.
 */
#pragma once

#include <stdbool.h>

/** Finds the locks of this recording, or else makes some for this process and its forks. */
void cpu_buffer_locks_open(void);

/** Returns whether it took a lock, which the caller must then release. */
bool cpu_buffer_lock_take(void);
/** Releases the calling thread's, if it has one. */
void cpu_buffer_lock_release(void);
