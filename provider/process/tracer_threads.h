/* The threads that are LTTng's or ours, and not the program's. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/** As pthread_create(), for a thread whose calls are never recorded. */
int tracer_thread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
			 void *argument, bool is_listener);

/** A listener has moved its first descriptor up, and needs no low number for the time being. */
void tracer_thread_note_settled(void);
/** Waits briefly for all listeners to settle, so that none takes a number from the program. */
void tracer_threads_await_settled(void);

/** Whether the main thread has ended and none of the program's other threads is left. */
bool tracer_threads_are_alone(void);

void tracer_threads_reset_in_child(void);
