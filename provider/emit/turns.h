/*
 * One writer at a time in each CPU's buffer. A thread that is preempted inside an event keeps its
 * sub-buffer open, and when others have come round to that again LTTng drops their events, even
 * in a channel that blocks. So where waiting is allowed, they wait for it here.
 */
#pragma once

#include <stdbool.h>

/** Finds the turns of this recording, or else makes some for this process and its forks. */
void turns_open(void);

/** Returns whether it took a turn, which the caller must then end. Leaves errno alone. */
bool turn_begin(void);
/** Ends the calling thread's turn, if it has one. Leaves errno alone. */
void turn_end(void);
