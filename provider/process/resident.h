/* The process's resident memory, through a descriptor kept out of the program's way. */
#pragma once

#include <stdbool.h>

void resident_open(void);
void resident_close(void);
bool resident_owns(int fd);

/** Inside the gate: emits the figure if it has changed, or a session may lack it. */
void resident_emit(void);
