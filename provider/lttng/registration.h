/*
 * At the start and after a fork, LTTng waits until its listener threads have registered with the
 * session daemons. In 2.13 to 2.15, lttng_ust_ctor() waits out its whole timeout for one that never
 * can, so we end that wait. If it ever times out all the same, registration_end() says so.
 */
#pragma once

#include <semaphore.h>
#include <stdbool.h>

/** LTTng is starting a listener. */
void registration_begin(void);
/** LTTng has returned. Adds a notice if the program has to run ahead of its recording. */
void registration_end(void);
bool registration_is_pending(void);

/** Makes LTTng's call of sem_timedwait(). */
int registration_await(sem_t *done, const struct timespec *deadline);
/** A listener could not start, or has quit. */
void registration_abandon(void);

/** Given each descriptor that LTTng gets. False if the listener must be made to quit. */
bool registration_admits(int fd);
/** Given the number under which LTTng then keeps it. */
void registration_note_descriptor(int fd);
/** A listener could not map a buffer. It is made to quit. */
void registration_note_failed_mapping(void);
