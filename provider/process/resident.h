/* The process's resident memory, through a descriptor kept out of the program's way. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void resident_open(void);
/** In a forked child, whose descriptor would describe the parent. */
void resident_close(void);
bool resident_owns(int fd);

/** LTTng has mapped (or, if negative, unmapped) buffers, which the figure leaves out. */
void resident_exclude(int64_t bytes);

/** Inside the gate: emits the figure if it has changed, or a session may lack it. */
void resident_emit(void);
