/* Finds the guest or the provider, and makes the environment that loads it into a program. */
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
	/** Where a process asks for its census, or NULL. */
	const char *census_socket;
	bool blocking;
	/** Patterns of the other events in the session. NULL-terminated, or NULL. */
	char *const *events;
	/** For the guest: how it finds the collector. Both are NULL for the provider. */
	const char *rings_path, *door;
};

/** Returns a path, fit for LD_PRELOAD, of a library that was built with this executable. */
char *preload_find_library(const char *file_name, GError **error);

/** Returns the path of the collector that was built with this executable. */
char *preload_find_collector(GError **error);

/** Takes @environment, and returns it with the variables that stand for @settings. */
char **preload_settings_apply(char **environment, const struct preload_settings *settings);

/** Returns this process's environment with @library in front of the user's own preloads. */
char **preload_environment(const char *library, const struct preload_settings *settings);

/** Whether @executable is known to exit without libc, perhaps half way through an event. */
bool preload_misses_exit(const char *executable);
