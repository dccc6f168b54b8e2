/*
 * lttng_ust_getenv_init(), in 2.13 to 2.15, keeps pointers into the first environment, and LTTng
 * reads them again to register a forked child. A program that sets its process title has by then
 * written over that memory.
 */
#pragma once

/** For the constructor: copies the values. */
void environment_keep(void);

/** In a forked child: puts the copies in place, and the second time what the program had there. */
void environment_swap(void);
