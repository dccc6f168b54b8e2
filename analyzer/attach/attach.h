/*
 * Loads the guest into a running process and starts it, or stops it again. One thread is borrowed
 * for that, with ptrace, and the others run on. docs/internals/attaching.md has the reasons.
 */
#pragma once

#include "analyzer/attach/attach_error.h"
#include "provider/wire/attach_request.h"

/** Fails if the process is of a kind that cannot be attached to. It is neither stopped nor changed.
 */
bool attach_check(pid_t pid, GError **error);

/**
 * Has the guest, whose file is @library, carry out @request in the process. Keeps trying for
 * @patience_ms, and then fails with ATTACH_ERROR_NOT_NOW. @pause_us is the longest that a thread
 * was held.
 */
bool attach_send(pid_t pid, const char *library, const struct attach_request *request,
		 int patience_ms, int64_t *pause_us, GError **error);
