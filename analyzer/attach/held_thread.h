/*
 * Stops one thread with ptrace, and lets it go on as if nothing had happened. The others run.
 *
 * The kernel restarts most calls that a stop interrupts. A few fail with EINTR instead, and are
 * restarted here. One that has moved a part of its data would return short, so a thread that waits
 * in such a call is never stopped.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

struct held_thread {
	pid_t tid;
	/** What it is to go on with. */
	struct user_regs_struct registers;
	/** When it was asked to stop, by g_get_monotonic_time(). */
	int64_t since;
};

/** Returns the threads that may be stopped now, as pid_t. The least disturbed by it are first. */
GArray *held_thread_candidates(pid_t pid);

/** The caller has SIGCHLD blocked. After ATTACH_ERROR_FAILED it must exit, to let the thread go. */
bool held_thread_take(struct held_thread *thread, pid_t tid, GError **error);

/** Returns how long it was held, in microseconds. @signal is delivered unless it is 0. */
int64_t held_thread_release(const struct held_thread *thread, int signal);

/** Waits for the next stop or the end, as waitpid() does. False if @deadline comes first. */
bool held_thread_await(const struct held_thread *thread, int64_t deadline, int *status);

/** Whether the thread was waiting in a system call, which it will take up again. */
bool held_thread_was_waiting(const struct held_thread *thread);

/** The registers with which the thread itself, not the kernel, would take it up again. */
struct user_regs_struct held_thread_rewound(const struct held_thread *thread);
