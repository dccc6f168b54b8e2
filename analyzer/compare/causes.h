/*
 * From the tests or call paths that grew to the few lines that made them grow.
 *
 * A baseline has no line numbers, so the lines are worked out from the shape of the growth. A new
 * line has beneath it, in every account, just what that account gained. An old line that does more
 * is the one whose shares are most nearly in proportion to the gains.
 */
#pragma once

#include "analyzer/compare/suspects.h"

struct cause {
	/** NULL if no line can be named. */
	const struct report_frame *frame;
	/** A site beneath it, or NULL likewise. */
	const struct site *site;
	/** The figure that it raised. */
	enum cost cost;
	/** Whether all beneath the line is new, and makes up its accounts' growth. */
	bool is_exact;
	/** Of const struct account *: those that it took over their limit, the most grown first. */
	GPtrArray *accounts;
	/** What they have beneath the line, and beneath `other_lines`. */
	struct costs costs;
	/** Of const struct report_frame *: further lines whose blocks leak along with this one's.
	 */
	GPtrArray *other_lines;
};

/** For each cost, the most by which a function can have grown. */
struct room {
	double of[COST_COUNT];
};

/**
 * Returns an array of struct cause *, in which each of @accounts that exceeds a limit has a place.
 * @rooms goes by the charges' functions, and is used up. It may be NULL.
 */
GPtrArray *causes_find(struct resolver *resolver, const GArray *accounts, struct room *rooms);
