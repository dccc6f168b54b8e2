/* Descriptors of perf events, kept out of the program's way. A failure is a negated error number.
 */
#pragma once

#include "wire/perf_events.h"

/** Opens an event of the calling thread. */
int perf_descriptor_open(struct perf_event_attr attributes);
/** Closes *@fd unless it is negative, and leaves it so. */
void perf_descriptor_close(int *fd);

/** Makes a breakpoint as @attributes say, in every thread that has it. */
int perf_descriptor_change(int fd, struct perf_event_attr attributes);
/** How often the event has happened in all threads, or 0 if the descriptor was taken from us. */
uint64_t perf_descriptor_count(int fd);
