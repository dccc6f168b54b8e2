/*
 * Holds all threads of a process still, with ptrace. Call these from one thread that ends soon
 * after: only that lets go of a thread which never came to a stop.
 */
#pragma once

#include "analyzer/census/registers.h"

struct seized_thread {
	pid_t tid;
	struct thread_registers registers;
	/** The signal that it was about to get, or 0. */
	int signal;
	bool is_stopped;
};

/** Waits a short time for a moment at which a stop would cut no thread's call short. */
bool stopped_threads_await_chance(pid_t pid, GError **error);

/** Returns an array of struct seized_thread, which is not empty, or NULL. */
GArray *stopped_threads_seize(pid_t pid, GError **error);

/** Lets them go on as if nothing had happened, and frees the array. */
void stopped_threads_release(GArray *threads);

static inline struct seized_thread *stopped_thread_at(const GArray *threads, guint index)
{
	return &g_array_index(threads, struct seized_thread, index);
}

/** Lets @thread run until stopped_threads_settle(). */
void stopped_thread_resume(struct seized_thread *thread);

/** Stops those that run, and any that are new. */
bool stopped_threads_settle(pid_t pid, GArray *threads, GError **error);
