/*
 * Pairs up the call paths of two runs. Equal keys pair. A compiler can also take a function off
 * the stack, by a tail call, or put one back: so a path that appeared or vanished joins those that
 * differ from it only by such gaps, if they lost what it gained or gained what it lost.
 */
#pragma once

#include "analyzer/compare/call_paths.h"
#include "analyzer/report/measure.h"

/** Paths that are compared as one. */
struct pairing {
	/** The key of `path`, or of a path that has vanished. */
	const char *key;
	/** The later run's path that gained the most, or NULL if none is left. */
	const struct call_path *path;
	/** Sums. Only the figures and the window's maxima are set. */
	struct call_path before;
	struct call_path after;
};

#define COMPARISON_DEFAULT_TOLERANCE 0.05

/**
 * Returns an array of struct pairing, sorted by key, which the caller owns. The gains and losses of
 * paths that are joined differ by no more than the share @tolerance. @pairing_of_path, unless
 * NULL, gets the place of each of @after's paths that allocates, by that path's index.
 */
GArray *comparison_pair(const struct call_paths *before, const struct call_paths *after,
			double tolerance, guint *pairing_of_path);
/** Likewise, and @pairing_of_earlier gets the same for @before's paths. */
GArray *comparison_pair_both(const struct call_paths *before, const struct call_paths *after,
			     double tolerance, guint *pairing_of_earlier, guint *pairing_of_path);

/** Returns the set of every leading part of @paths' keys, which the caller owns. */
GHashTable *comparison_prefixes(const struct call_paths *paths);

/**
 * Returns the line that the growth of @pairing, which has a path, most likely comes from, or NULL
 * if it has no frames or has shrunk. @prefixes are those of the earlier run.
 */
const struct report_frame *culprit_find(struct resolver *resolver, GHashTable *prefixes,
					const struct pairing *pairing, enum measure measure);
