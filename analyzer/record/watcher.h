/*
 * The recording's side of --probe and --slow. It checks that they can work, answers the traced
 * processes' questions about where the functions are, and gathers what they could not see.
 */
#pragma once

#include "analyzer/record/watch_list.h"
#include "analyzer/trace/manifest.h"

struct watcher;

/**
 * Borrows all but @executable. Warnings go to @notify and into @manifest. From now on SIGIO means
 * that watcher_serve() has work to do.
 */
struct watcher *watcher_create(struct watch_list *list, const char *executable, uint64_t token,
			       struct manifest *manifest, void (*notify)(const char *message),
			       GError **error);
/** Takes NULL too. */
void watcher_destroy(struct watcher *watcher);

/** Returns @environment, changed so that the provider in it watches. */
char **watcher_environment(const struct watcher *watcher, char **environment);

/** Answers the processes that wait. */
void watcher_serve(struct watcher *watcher);

/**
 * Once the session has ended: warns of what was missed, and saves the kernel's symbols in @folder
 * unless that is NULL. Returns false if a function was never found.
 */
bool watcher_finish(struct watcher *watcher, const char *folder);
