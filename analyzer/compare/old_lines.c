#include "analyzer/compare/old_lines.h"

#include <math.h>

#define MIN_PROPORTION_ACCOUNTS 3
/* How much the size of a line's blocks counts, beside their number. */
#define SIZE_WEIGHT 0.1

/* The most of what is beneath @suspect that can be new, going by how its functions grew. */
static double suspect_new_share(const struct inquiry *inquiry, const struct suspect *suspect,
				enum cost cost)
{
	double total = (double)suspect->total.of[cost];
	double in_all = 0;
	double share = 1;

	for (guint i = 0; i < suspect->functions->len; i++) {
		const struct share *part = share_at(suspect->functions, i);
		double value = (double)part->costs.of[cost];
		double room = fmax(inquiry->rooms[part->index].of[cost], 0);

		in_all += fmin(value, room);
		if (value > MAX_MISFIT * total)
			share = fmin(share, room / value);
	}
	return fmin(share, in_all / total);
}

/* How much open growth @share of @suspect could explain, weighted by how well their shapes agree.
 */
static double old_line_score(const struct inquiry *inquiry, const struct suspect *suspect,
			     enum cost cost, double share, bool only_uncaused)
{
	double explained = 0;
	double product = 0;
	double square = 0;
	double grown_bytes = 0;
	double grown_allocations = 0;

	for (guint i = 0; i < suspect->accounts->len; i++) {
		const struct share *part = share_at(suspect->accounts, i);
		const struct debt *debt = &inquiry->debts[part->index];
		double value = (double)part->costs.of[cost];
		double growth = fmax(debt->unexplained[cost], 0);

		if (debt->is_open[cost] && !(only_uncaused && debt->has_cause))
			explained += fmin(share * value, growth);
		product += value * growth;
		square += value * value;
		grown_bytes += fmax(account_at(inquiry, part->index)->growth[COST_BYTES], 0);
		grown_allocations +=
			fmax(account_at(inquiry, part->index)->growth[COST_ALLOCATIONS], 0);
	}
	if (explained <= 0)
		return 0;

	/* Among lines of one shape, the likelier has blocks of the size that was gained. */
	double own = (double)suspect->total.of[COST_BYTES] * grown_allocations;
	double gained = (double)suspect->total.of[COST_ALLOCATIONS] * grown_bytes;
	double likeness =
		cost == COST_ALLOCATIONS ? (fmin(own, gained) + 1) / (fmax(own, gained) + 1) : 1;

	return explained * product / sqrt(square) * (1 + SIZE_WEIGHT * likeness);
}

static bool suspect_is_found(const struct inquiry *inquiry, const struct suspect *suspect,
			     enum cost cost)
{
	for (guint i = 0; i < inquiry->findings->len; i++) {
		const struct finding *finding = inquiry->findings->pdata[i];

		if (finding->suspect == suspect && finding->cause.cost == cost)
			return true;
	}
	return false;
}

/* An old line, and how much of what is beneath it is taken to be new. */
struct old_line {
	const struct suspect *suspect;
	double share;
};

/* Without @has_rooms, this is only for accounts that would otherwise have no cause. */
static struct old_line old_line_find(const struct inquiry *inquiry, enum cost cost, bool has_rooms)
{
	struct old_line best = {0};
	double best_score = 0;

	for (guint i = 0; i < inquiry->suspects->len; i++) {
		const struct suspect *suspect = inquiry->suspects->pdata[i];

		if (!suspect_can_raise(suspect, cost) || !suspect->total.of[cost] ||
		    suspect_is_found(inquiry, suspect, cost))
			continue;

		double share =
			has_rooms && inquiry->rooms ? suspect_new_share(inquiry, suspect, cost) : 1;
		double score = old_line_score(inquiry, suspect, cost, share, !has_rooms);

		if (score > 1e-6 &&
		    suspect_is_likelier(suspect, score, best.suspect, best_score, cost)) {
			best = (struct old_line){suspect, share};
			best_score = score;
		}
	}
	return best;
}

static void old_line_charge(struct inquiry *inquiry, struct old_line line, enum cost cost)
{
	struct cause *cause = inquiry_cause(inquiry, line.suspect, cost, false);

	for (guint i = 0; i < line.suspect->accounts->len; i++) {
		const struct share *part = share_at(line.suspect->accounts, i);

		if (part->costs.of[cost] && inquiry->debts[part->index].is_open[cost])
			inquiry_charge(inquiry, cause, part->index);
	}
	inquiry_explain(inquiry, line.suspect, cost, line.share);
	inquiry_review(inquiry, cost);
}

void old_lines_find(struct inquiry *inquiry, enum cost cost)
{
	for (int has_rooms = 1; has_rooms >= 0; has_rooms--) {
		struct old_line line;

		for (int round = 0;
		     round < MAX_CAUSES && (line = old_line_find(inquiry, cost, has_rooms)).suspect;
		     round++)
			old_line_charge(inquiry, line, cost);
	}
}

/*
 * Whether several accounts all gained the same part, short of the whole, of what they have beneath
 * @suspect. That is better evidence than any set of new lines that happens to add up.
 */
static bool growth_is_in_proportion(const struct inquiry *inquiry, const struct suspect *suspect,
				    enum cost cost)
{
	const GArray *parts = suspect->accounts;
	double growth = 0;
	double misfit = 0;

	for (guint i = 0; i < parts->len; i++)
		growth += inquiry->debts[share_at(parts, i)->index].unexplained[cost];

	double ratio = growth / (double)suspect->total.of[cost];

	for (guint i = 0; i < parts->len; i++)
		misfit += fabs(inquiry->debts[share_at(parts, i)->index].unexplained[cost] -
			       ratio * (double)share_at(parts, i)->costs.of[cost]);
	return parts->len >= MIN_PROPORTION_ACCOUNTS && ratio < 1 - MAX_MISFIT &&
	       misfit <= MAX_CLOSE_MISFIT * growth;
}

bool old_line_find_certain(struct inquiry *inquiry, enum cost cost)
{
	struct old_line line = old_line_find(inquiry, cost, true);

	if (!line.suspect || !growth_is_in_proportion(inquiry, line.suspect, cost))
		return false;
	old_line_charge(inquiry, line, cost);
	return true;
}
