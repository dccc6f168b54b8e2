/* Knows the system's and the toolchain's code by where it is installed. */
#pragma once

#include <stdbool.h>

/** The C, C++ and Rust libraries, the loader and the provider, wherever they are. */
bool module_is_runtime(const char *path);
/** Those, and all that a distribution installs. */
bool module_is_system(const char *path);
bool source_is_system(const char *file);

/** @prefixes ends with NULL. */
bool starts_with_any(const char *text, const char *const *prefixes);
