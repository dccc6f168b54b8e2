/*
 * LTTng keeps pointers into the first environment, and reads them again to register a forked
 * child. A program that sets its process title has by then written over that memory.
 */
#pragma once

/** For the constructor: copies the values. */
void lttng_settings_keep(void);

/** In a forked child: puts the copies in place, and the second time what the program had there. */
void lttng_settings_swap(void);
