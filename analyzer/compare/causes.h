/*
 * From the tests or call paths that grew to the few lines that made them grow.
 *
 * A baseline has no line numbers, so the lines are worked out from the shape of the growth. A new
 * line has beneath it, in every account, just what that account gained. An old line that does more
 * is the one whose shares are most nearly in proportion to the gains.
 */
#pragma once

#include "analyzer/compare/inquiry.h"

/**
 * Returns an array of struct cause *, in which each of @accounts that exceeds a limit has a place.
 * @rooms goes by the charges' functions, and is used up. It may be NULL.
 */
GPtrArray *causes_find(struct resolver *resolver, const GArray *accounts, struct room *rooms);
