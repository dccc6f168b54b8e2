/*
 * Finds out whether a process's seccomp filters would kill it for a system call that attaching
 * makes. Each filter is tried on a child of our own.
 */
#pragma once

#include "analyzer/attach/held_thread.h"

/** Whether the thread has filters other than those that ustack itself lives with. */
bool sandbox_is_foreign(pid_t tid);

/** Returns its filters, each a GBytes of struct sock_filter. That takes CAP_SYS_ADMIN. */
GPtrArray *sandbox_read(const struct held_thread *thread, GError **error);

bool sandbox_try(const GPtrArray *filters, GError **error);
