/* The copies of executables and libraries that let a trace outlast a rebuild or a deletion. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct kept_modules *kept_modules_create(const char *trace_dir, uint64_t limit_bytes);
void kept_modules_destroy(struct kept_modules *modules);

/** Takes @fd, which the loader knows as @name. The system's files and repeats are passed over. */
void kept_modules_queue(struct kept_modules *modules, int fd, const char *name);

/** Whether the queue holds as many descriptors as it should. */
bool kept_modules_are_backed_up(const struct kept_modules *modules);

/** Returns false if the queue was empty. */
bool kept_modules_copy_next(struct kept_modules *modules);

/** Warns of each file that was not kept and is no longer at its path. */
void kept_modules_finish(struct kept_modules *modules, void (*notify)(const char *message));
