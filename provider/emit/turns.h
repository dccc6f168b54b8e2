/*
 * One writer at a time in each CPU's buffer. A thread that is preempted inside an event keeps its
 * sub-buffer open, and when others have come round to that again LTTng drops their events, even
 * in a channel that blocks. So where waiting is allowed, they wait for it here.
 */
#pragma once

#include <stdint.h>

/** Finds the turns of this recording, or else makes some for this process and its forks. */
void turns_open(void);

/** Returns what to give to turn_end(). Both leave errno alone, and may be nested. */
uint32_t *turn_begin(void);
void turn_end(uint32_t *turn);
