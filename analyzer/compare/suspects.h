/* The user's lines that could have caused some growth, each with all that was allocated beneath it.
 */
#pragma once

#include "analyzer/compare/costs.h"

/** Something whose figures the gate judges: a test, or a call path. */
struct account {
	/** Of struct charge. */
	GArray *charges;
	/** Its figures less the baseline's, and how high that may be. */
	double growth[COST_COUNT];
	double slack[COST_COUNT];
	/** The caller's. */
	const void *subject;
};

static inline bool account_exceeds(const struct account *account, enum cost cost)
{
	return account->growth[cost] > account->slack[cost];
}

static inline bool account_has_failed(const struct account *account)
{
	for (enum cost cost = 0; cost < COST_COUNT; cost++)
		if (account_exceeds(account, cost))
			return true;
	return false;
}

/** What one account, or one function, has beneath a line. */
struct share {
	guint index;
	struct costs costs;
};

struct suspect {
	/** NULL for allocations with no stack. */
	const struct report_frame *frame;
	/** Of struct share: by account, and by the function that each charge is blamed on. */
	GArray *accounts;
	GArray *functions;
	struct costs total;
	/** For each cost, the charge beneath it that has the most, or NULL. */
	const struct charge *heaviest[COST_COUNT];
	/** The fewest of the user's frames between it and the allocator. */
	guint depth;
	/** Whether it is itself blamed for unfreed blocks. */
	bool leaks;

	const struct charge *last_charge;
};

/** Returns an array of struct suspect *, for @accounts, an array of struct account. */
GPtrArray *suspects_collect(struct resolver *resolver, const GArray *accounts);
