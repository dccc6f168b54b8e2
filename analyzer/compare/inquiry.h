/* The state of a search for causes: what growth is still unexplained, and what has been found. */
#pragma once

#include "analyzer/compare/suspects.h"

/** More than this many is a change to the whole program, which a list of lines does not explain. */
#define MAX_CAUSES 20
/** The share by which a line's figures may miss the growth, as tests vary or baselines age. */
#define MAX_MISFIT 0.1
/** Likewise, where chance has many ways of coming near. */
#define MAX_CLOSE_MISFIT 0.02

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

/** An account, while its growth is being explained. */
struct debt {
	double unexplained[COST_COUNT];
	/** For each cost: whether it exceeds its limit, and no cause accounts for that yet. */
	bool is_open[COST_COUNT];
	bool has_cause;
};

struct finding {
	/** First, so that the caller frees it all. */
	struct cause cause;
	const struct suspect *suspect;
};

struct inquiry {
	struct resolver *resolver;
	const GArray *accounts;
	struct debt *debts;
	struct room *rooms;
	GPtrArray *suspects;
	/** Of struct finding *. */
	GPtrArray *findings;
};

/** A number of blocks and their size. The peak has only the second, and stands for both. */
struct cost_pair {
	enum cost count;
	enum cost size;
};

static inline const struct share *share_at(const GArray *shares, guint index)
{
	return &g_array_index(shares, struct share, index);
}

static inline const struct account *account_at(const struct inquiry *inquiry, guint index)
{
	return &g_array_index(inquiry->accounts, struct account, index);
}

static inline bool debt_is_open(const struct debt *debt, struct cost_pair pair)
{
	return debt->is_open[pair.count] || debt->is_open[pair.size];
}

static inline bool suspect_can_raise(const struct suspect *suspect, enum cost cost)
{
	return cost_is_leak(cost) ? suspect->leaks : suspect->total.of[cost] > 0;
}

/** Returns an empty array for `findings`. */
GPtrArray *inquiry_findings_create(void);

/** Returns the finding of @suspect, which may be NULL, and adds it if need be. */
struct cause *inquiry_cause(struct inquiry *inquiry, const struct suspect *suspect, enum cost cost,
			    bool is_exact);

/** The list of accounts may get one twice, until the findings are merged. */
void inquiry_charge(struct inquiry *inquiry, struct cause *cause, guint account);

/** Of two that fit alike: the narrower, one that leaks, the nearer to the allocator, the later. */
bool suspect_is_likelier(const struct suspect *a, double a_score, const struct suspect *b,
			 double b_score, enum cost cost);

/** Takes @share of all beneath @suspect out of the growth. A negative one puts it back. */
void inquiry_explain(struct inquiry *inquiry, const struct suspect *suspect, enum cost cost,
		     double share);

/** Closes each account whose @cost is explained well enough. */
void inquiry_review(struct inquiry *inquiry, enum cost cost);
