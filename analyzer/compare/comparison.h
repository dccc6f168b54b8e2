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
 * paths that are joined differ by no more than the share @tolerance.
 */
GArray *comparison_pair(const struct call_paths *before, const struct call_paths *after,
			double tolerance);

/** Where a path's growth most likely comes from. */
struct culprit {
	/** The new caller. NULL for a path with no frames. */
	const struct report_frame *frame;
	/** A stack through it. */
	const struct site *site;
	/** Of const struct report_frame *: the function's other lines on this path. */
	GPtrArray *other_lines;
};

typedef struct culprit Culprit;

void culprit_deinit(struct culprit *culprit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Culprit, culprit_deinit)

/** Returns the set of every leading part of @paths' keys, which the caller owns. */
GHashTable *comparison_prefixes(const struct call_paths *paths);

/** @pairing has a path. @prefixes are those of the earlier run. */
struct culprit culprit_find(struct resolver *resolver, GHashTable *prefixes,
			    const struct pairing *pairing, enum measure measure);
