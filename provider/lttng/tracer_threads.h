/*
 * The threads that are LTTng's or ours, and not the program's. liblttng-ust, in all versions,
 * starts up to two listeners that never end, with stacks as large as `ulimit -s`.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/**
 * As pthread_create(), for a thread whose calls are never recorded. Its stack is small, and of
 * @attributes only the detach state counts.
 */
int tracer_thread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
			 void *argument);

/** Whether the main thread has ended and none of the program's other threads is left. */
bool tracer_threads_are_alone(void);
/** Whether the main thread is the program's only one. */
bool tracer_threads_are_alone_with_main(void);

bool tracer_threads_have_started(void);

void tracer_threads_reset_in_child(void);
