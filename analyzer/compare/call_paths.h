/*
 * The keys by which two runs are compared. A call path is the chain of the user's own functions,
 * inlined ones included, by their short names and without recursion. So it outlasts shifted lines,
 * another build folder, other inlining and renumbered lambdas.
 */
#pragma once

#include "analyzer/report/report.h"

#define CALL_PATH_SEPARATOR " > "

struct call_path {
	/** Printable. The outermost function comes first. */
	char *key;
	/** Its place in its set. */
	uint32_t index;
	struct figures figures;
	/** The most in any one window. */
	uint64_t window_allocations;
	uint64_t window_bytes;
	/** Of const struct site *. Empty in a set that was read from a baseline. */
	GPtrArray *sites;
};

struct call_paths {
	/** Of struct call_path *. One with no allocations stands for nothing. */
	GPtrArray *list;
	GHashTable *by_key;
};

typedef struct call_paths CallPaths;

struct call_paths *call_paths_create(void);
void call_paths_destroy(struct call_paths *paths);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallPaths, call_paths_destroy)

/** Returns the path with @key, which is added if need be. */
struct call_path *call_paths_intern(struct call_paths *paths, const char *key);

/** Appends what a path calls the function of @frame, which may be NULL. */
void call_path_append_step(GString *key, const struct report_frame *frame);

/** The `group` of the analysis whose report is then given to call_paths_fill(). */
uint32_t call_paths_group(struct resolver *resolver, uint32_t stack, void *paths);

void call_paths_fill(struct call_paths *paths, const struct report *report);

/** Returns the frames that make up @stack's path, outermost first. The caller owns the array. */
GPtrArray *call_path_frames(struct resolver *resolver, uint32_t stack);
