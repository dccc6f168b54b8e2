/* The process's resident memory, through a descriptor kept out of the program's way. LTTng's
 * buffers are left out. */
#pragma once

void resident_open(void);
/** In a forked child, whose descriptor would describe the parent. */
void resident_close(void);

/** Inside the emit section: emits the figure if it has changed, or a session may lack it. */
void resident_emit(void);
