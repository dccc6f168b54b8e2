/*
 * Decides whether a stopped thread can call dlopen. It cannot if it holds a lock that dlopen takes,
 * or has left that lock's data half changed: inside the allocator, the loader or parts of libc, or
 * in a signal handler, which may have interrupted any of those. Its stack shows where it is.
 */
#pragma once

#include "analyzer/attach/held_thread.h"
#include "analyzer/attach/remote_process.h"

#define LOADER_LOCK_COUNT 3

struct safe_points {
	const struct remote_process *process;
	/** False once the guest is there, which itself needs neither malloc nor libc's locks. */
	bool must_load;
	/** Of struct remote_range: the code that no frame may be in. */
	GArray *forbidden;
	/** The addresses of the loader's recursive mutexes, in the order in which it takes them. */
	uint64_t loader_locks[LOADER_LOCK_COUNT];
	/** For libdw's callbacks. */
	const struct held_thread *thread;
};

/** Once for each @process, and @points must not move. Deinit either way. */
bool safe_points_init(struct safe_points *points, const struct remote_process *process,
		      bool must_load, GError **error);
void safe_points_deinit(struct safe_points *points);

/** Returns NULL if @thread is at a safe point, or else where it is, as in "in a signal handler". */
const char *safe_points_object(struct safe_points *points, const struct held_thread *thread);
