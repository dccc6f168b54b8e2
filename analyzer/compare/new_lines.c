#include "analyzer/compare/new_lines.h"

#include <math.h>

#define MAX_NEW_LINES 100

static void suspect_explain_pair(struct inquiry *inquiry, const struct suspect *suspect,
				 struct cost_pair pair, double share)
{
	inquiry_explain(inquiry, suspect, pair.count, share);
	if (pair.size != pair.count)
		inquiry_explain(inquiry, suspect, pair.size, share);
}

/* How much of @cost a line explains if it is new, or -1 if it has more than there is to explain. */
static double new_line_fit(const struct inquiry *inquiry, const struct suspect *suspect,
			   struct cost_pair pair, enum cost cost)
{
	double explained = 0;
	double account_excess = 0;
	double function_excess = 0;

	for (guint i = 0; i < suspect->accounts->len; i++) {
		const struct share *part = share_at(suspect->accounts, i);
		const struct debt *debt = &inquiry->debts[part->index];
		double value = (double)part->costs.of[cost];
		double covered = fmin(value, fmax(debt->unexplained[cost], 0));

		explained += debt_is_open(debt, pair) ? covered : 0;
		account_excess += value - covered;
	}
	for (guint i = 0; inquiry->rooms && i < suspect->functions->len; i++) {
		const struct share *part = share_at(suspect->functions, i);

		function_excess += fmax((double)part->costs.of[cost] -
						fmax(inquiry->rooms[part->index].of[cost], 0),
					0);
	}

	double excess = fmax(account_excess, function_excess);

	if (excess > MAX_MISFIT * (double)suspect->total.of[cost])
		return -1;
	return fmax(explained - 2 * excess, 0);
}

static const struct suspect *new_line_find(const struct inquiry *inquiry, struct cost_pair pair)
{
	const struct suspect *best = NULL;
	double best_score = 0;

	for (guint i = 0; i < inquiry->suspects->len; i++) {
		const struct suspect *suspect = inquiry->suspects->pdata[i];
		double count = suspect_can_raise(suspect, pair.count)
				       ? new_line_fit(inquiry, suspect, pair, pair.count)
				       : 0;
		double score =
			count > 0 ? count * (1 + new_line_fit(inquiry, suspect, pair, pair.size))
				  : 0;

		if (score > 0 &&
		    suspect_is_likelier(suspect, score, best, best_score, pair.count)) {
			best = suspect;
			best_score = score;
		}
	}
	return best;
}

/* An old line can fit within the growth by chance, but then some of that is left over. */
static bool new_line_is_borne_out(const struct inquiry *inquiry, const struct suspect *suspect,
				  struct cost_pair pair, enum cost cost, double misfit)
{
	double growth = 0;
	double left = 0;

	for (guint i = 0; i < suspect->accounts->len; i++) {
		const struct share *part = share_at(suspect->accounts, i);
		const struct debt *debt = &inquiry->debts[part->index];

		if (!debt_is_open(debt, pair) || !part->costs.of[pair.count])
			continue;
		growth += fmax(account_at(inquiry, part->index)->growth[cost], 0);
		left += fabs(debt->unexplained[cost]);
	}
	return left <= misfit * growth;
}

static void new_line_charge(struct inquiry *inquiry, const struct suspect *suspect,
			    struct cost_pair pair)
{
	struct cause *cause = inquiry_cause(inquiry, suspect, pair.count, true);

	for (guint i = 0; i < suspect->accounts->len; i++) {
		const struct share *part = share_at(suspect->accounts, i);

		if (part->costs.of[pair.count] && debt_is_open(&inquiry->debts[part->index], pair))
			inquiry_charge(inquiry, cause, part->index);
	}
}

void new_lines_find(struct inquiry *inquiry, struct cost_pair pair)
{
	const struct suspect *found[MAX_NEW_LINES];
	bool is_new[MAX_NEW_LINES];
	size_t count = 0;

	while (count < MAX_NEW_LINES && (found[count] = new_line_find(inquiry, pair)))
		suspect_explain_pair(inquiry, found[count++], pair, 1);

	double misfit = count > 1 ? MAX_CLOSE_MISFIT : MAX_MISFIT;

	for (size_t i = 0; i < count; i++)
		is_new[i] = new_line_is_borne_out(inquiry, found[i], pair, pair.count, misfit) &&
			    new_line_is_borne_out(inquiry, found[i], pair, pair.size, misfit);
	for (size_t i = 0; i < count; i++) {
		if (is_new[i])
			new_line_charge(inquiry, found[i], pair);
		else
			suspect_explain_pair(inquiry, found[i], pair, -1);
	}
	inquiry_review(inquiry, pair.count);
	inquiry_review(inquiry, pair.size);
}
