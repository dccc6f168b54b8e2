/* The functions that this folder's hooks stand in front of. See also loader/next.h. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "loader/next.h"

/* Exported by liblttng-ust-common for LTTng's own wrappers, but in no installed header. */
int lttng_ust_add_fd_to_tracker(int fd);
void lttng_ust_delete_fd_from_tracker(int fd);
int lttng_ust_safe_close_fd(int fd, int (*close_function)(int fd));
/* Likewise, by liblttng-ust-tracepoint. */
int lttng_ust_tp_probe_unregister_queue_release(const char *provider, const char *event,
						void (*probe)(void), void *data);

/* clang-format off */
#define ORIGINAL_FUNCTIONS(X)                                                                    \
	X(abort) X(close) X(close_range) X(closefrom) X(getrlimit) X(getrlimit64)                \
	X(sigaction) X(signal) X(__sysv_signal) X(pthread_create) X(sem_timedwait)               \
	X(lttng_ust_add_fd_to_tracker) X(lttng_ust_delete_fd_from_tracker)                       \
	X(lttng_ust_safe_close_fd) X(lttng_ust_tp_probe_unregister_queue_release)
/* clang-format on */

struct originals {
	bool are_resolved;
	ORIGINAL_FUNCTIONS(NEXT_MEMBER)
	sighandler_t (*sigset)(int number, sighandler_t handler);
	/** The least stack that a thread needs, its thread-local data included. May be NULL. */
	size_t (*minimum_stack_bytes)(const pthread_attr_t *attributes);
};

extern struct originals original HIDDEN;

/** Looks them up, the first time. */
void originals_resolve(void);

/** Whether @address is in a library whose name starts with @prefix. */
bool code_is_in(const void *address, const char *prefix);
