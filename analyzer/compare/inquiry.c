#include "analyzer/compare/inquiry.h"

#include <math.h>

static void finding_destroy(void *item)
{
	struct cause *cause = item;

	g_ptr_array_unref(cause->accounts);
	g_ptr_array_unref(cause->other_lines);
	g_free(item);
}

GPtrArray *inquiry_findings_create(void)
{
	return g_ptr_array_new_with_free_func(finding_destroy);
}

struct cause *inquiry_cause(struct inquiry *inquiry, const struct suspect *suspect, enum cost cost,
			    bool is_exact)
{
	for (guint i = 0; i < inquiry->findings->len; i++) {
		struct finding *known = inquiry->findings->pdata[i];

		if (known->suspect == suspect &&
		    cost_is_leak(known->cause.cost) == cost_is_leak(cost))
			return &known->cause;
	}

	struct finding *finding = g_new(struct finding, 1);

	*finding = (struct finding){
		{suspect ? suspect->frame : NULL, suspect ? suspect->heaviest[cost]->site : NULL,
		 cost, is_exact, g_ptr_array_new(), .other_lines = g_ptr_array_new()},
		suspect,
	};
	g_ptr_array_add(inquiry->findings, finding);
	return &finding->cause;
}

void inquiry_charge(struct inquiry *inquiry, struct cause *cause, guint account)
{
	g_ptr_array_add(cause->accounts, (void *)account_at(inquiry, account));
	inquiry->debts[account].has_cause = true;
}

bool suspect_is_likelier(const struct suspect *a, double a_score, const struct suspect *b,
			 double b_score, enum cost cost)
{
	if (!b || fabs(a_score - b_score) > 1e-9 * b_score)
		return a_score > b_score;
	if (a->total.of[cost] != b->total.of[cost])
		return a->total.of[cost] < b->total.of[cost];
	if (a->leaks != b->leaks)
		return a->leaks;
	if (a->depth != b->depth)
		return a->depth < b->depth;
	return a->frame && b->frame && a->frame->symbol.line > b->frame->symbol.line;
}

void inquiry_explain(struct inquiry *inquiry, const struct suspect *suspect, enum cost cost,
		     double share)
{
	for (guint i = 0; i < suspect->accounts->len; i++) {
		const struct share *part = share_at(suspect->accounts, i);

		inquiry->debts[part->index].unexplained[cost] -=
			share * (double)part->costs.of[cost];
	}
	for (guint i = 0; inquiry->rooms && i < suspect->functions->len; i++) {
		const struct share *part = share_at(suspect->functions, i);

		inquiry->rooms[part->index].of[cost] -= share * (double)part->costs.of[cost];
	}
}

void inquiry_review(struct inquiry *inquiry, enum cost cost)
{
	for (guint i = 0; i < inquiry->accounts->len; i++) {
		const struct account *account = account_at(inquiry, i);
		struct debt *debt = &inquiry->debts[i];

		debt->is_open[cost] &= debt->unexplained[cost] > account->slack[cost] &&
				       debt->unexplained[cost] > MAX_MISFIT * account->growth[cost];
	}
}
