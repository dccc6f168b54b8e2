/*
 * Takes the census of a process that has the provider or the guest loaded: stops it, writes down
 * its pointers, and lets it go on. Nothing else may be tracing it with ptrace.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/** Makes the folder for censuses in the trace at @trace_folder. */
struct scanner *scanner_create(const char *trace_folder, GError **error);
void scanner_destroy(struct scanner *scanner);

/** Whether @pid is recorded under @token. It is not stopped. False too if it cannot be read. */
bool scanner_recognizes(pid_t pid, uint64_t token);

/**
 * A later census of one process replaces an earlier one. @exiting_thread is the thread pointer of
 * the thread that is ending the process, or 0 if it runs on. No other thread of the caller's may
 * wait for any child meanwhile. The error says why there is none, in words about "it".
 */
bool census_take(struct scanner *scanner, pid_t pid, uint64_t exiting_thread, GError **error);
