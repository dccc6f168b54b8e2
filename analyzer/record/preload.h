/* Finds the provider, and makes the environment that loads it into a program. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define PROVIDER_FILE_NAME "libustack.so"

struct preload_settings {
	uint64_t token;
	/** 0 records every allocation. */
	uint64_t sample_bytes;
	bool free_stacks;
	bool blocking;
	/** Patterns of the other events in the session. NULL-terminated, or NULL. */
	char *const *events;
};

/** Returns a path, fit for LD_PRELOAD, of a library that was built with this executable. */
char *preload_find_library(const char *file_name, GError **error);

/** Returns this process's environment with @provider in front of the user's own preloads. */
char **preload_environment(const char *provider, const struct preload_settings *settings);

/** Whether @executable is known to exit without libc, so that pending batches cannot leave. */
bool preload_misses_exit(const char *executable);
