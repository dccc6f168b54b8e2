/* The system call in which another process's thread waits. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct blocked_call {
	int64_t number;
	uint64_t arguments[4];
};

/** Returns false if the thread runs, or waits outside a call, or /proc does not tell. */
bool blocked_call_read(pid_t tid, struct blocked_call *call);

/** Whether it may have moved part of its data, and would return with that if its thread stopped. */
bool blocked_call_would_be_cut(const struct blocked_call *call);
