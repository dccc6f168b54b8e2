#include "analyzer/compare/causes.h"

#include <math.h>

/* More than this many is a change to the whole program, which a list of lines does not explain. */
#define MAX_CAUSES 20
#define MAX_NEW_LINES 100
/* The share by which a new line's figures may miss the growth, as tests vary or baselines age. */
#define MAX_MISFIT 0.1
/* Likewise, where chance has many ways of coming near. */
#define MAX_CLOSE_MISFIT 0.02
#define MIN_PROPORTION_ACCOUNTS 3
/* How much the size of a line's blocks counts, beside their number. */
#define SIZE_WEIGHT 0.1
/* So many leaks in the same accounts are taken for one structure. */
#define MIN_STRUCTURE_LINES 3

/* An account, while its growth is being explained. */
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

/* A number of blocks and their size. The peak has only the second, and stands for both. */
struct cost_pair {
	enum cost count;
	enum cost size;
};

static const struct share *share_at(const GArray *shares, guint index)
{
	return &g_array_index(shares, struct share, index);
}

static const struct account *account_at(const struct inquiry *inquiry, guint index)
{
	return &g_array_index(inquiry->accounts, struct account, index);
}

static void finding_destroy(void *item)
{
	struct cause *cause = item;

	g_ptr_array_unref(cause->accounts);
	g_ptr_array_unref(cause->other_lines);
	g_free(item);
}

/* Returns the finding of @suspect, which may be NULL, and adds it if need be. */
static struct cause *cause_of(struct inquiry *inquiry, const struct suspect *suspect,
			      enum cost cost, bool is_exact)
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

/* The list of accounts may get one twice, until accounts_settle(). */
static void cause_charge(struct inquiry *inquiry, struct cause *cause, guint account)
{
	g_ptr_array_add(cause->accounts, (void *)account_at(inquiry, account));
	inquiry->debts[account].has_cause = true;
}

static bool debt_is_open(const struct debt *debt, struct cost_pair pair)
{
	return debt->is_open[pair.count] || debt->is_open[pair.size];
}

static bool suspect_can_raise(const struct suspect *suspect, enum cost cost)
{
	return cost_is_leak(cost) ? suspect->leaks : suspect->total.of[cost] > 0;
}

/* Of two that fit alike: the narrower, one that leaks, the nearer to the allocator, the later. */
static bool suspect_is_likelier(const struct suspect *a, double a_score, const struct suspect *b,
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

/* Takes @share of all beneath @suspect out of the growth. A negative one puts it back. */
static void suspect_explain(struct inquiry *inquiry, const struct suspect *suspect, enum cost cost,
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

static void suspect_explain_pair(struct inquiry *inquiry, const struct suspect *suspect,
				 struct cost_pair pair, double share)
{
	suspect_explain(inquiry, suspect, pair.count, share);
	if (pair.size != pair.count)
		suspect_explain(inquiry, suspect, pair.size, share);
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
	struct cause *cause = cause_of(inquiry, suspect, pair.count, true);

	for (guint i = 0; i < suspect->accounts->len; i++) {
		const struct share *part = share_at(suspect->accounts, i);

		if (part->costs.of[pair.count] && debt_is_open(&inquiry->debts[part->index], pair))
			cause_charge(inquiry, cause, part->index);
	}
}

static void debts_review(struct inquiry *inquiry, enum cost cost)
{
	for (guint i = 0; i < inquiry->accounts->len; i++) {
		const struct account *account = account_at(inquiry, i);
		struct debt *debt = &inquiry->debts[i];

		debt->is_open[cost] &= debt->unexplained[cost] > account->slack[cost] &&
				       debt->unexplained[cost] > MAX_MISFIT * account->growth[cost];
	}
}

static void new_lines_find(struct inquiry *inquiry, struct cost_pair pair)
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
	debts_review(inquiry, pair.count);
	debts_review(inquiry, pair.size);
}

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
	struct cause *cause = cause_of(inquiry, line.suspect, cost, false);

	for (guint i = 0; i < line.suspect->accounts->len; i++) {
		const struct share *part = share_at(line.suspect->accounts, i);

		if (part->costs.of[cost] && inquiry->debts[part->index].is_open[cost])
			cause_charge(inquiry, cause, part->index);
	}
	suspect_explain(inquiry, line.suspect, cost, line.share);
	debts_review(inquiry, cost);
}

static void old_lines_find(struct inquiry *inquiry, enum cost cost)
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

/* More blocks are more bytes too, and a higher peak: the lines found so far have the first claim.
 */
static void findings_extend(struct inquiry *inquiry, enum cost cost, enum cost measured_by)
{
	for (guint at = 0; at < inquiry->findings->len; at++) {
		struct finding *finding = inquiry->findings->pdata[at];

		if (cost != COST_PEAK && (finding->cause.is_exact ||
					  cost_is_leak(finding->cause.cost) != cost_is_leak(cost)))
			continue;
		for (guint i = 0; i < finding->suspect->accounts->len; i++) {
			const struct share *part = share_at(finding->suspect->accounts, i);
			struct debt *debt = &inquiry->debts[part->index];

			if (debt->is_open[cost] &&
			    2 * (double)part->costs.of[measured_by] >= debt->unexplained[cost]) {
				debt->is_open[cost] = false;
				debt->unexplained[cost] = 0;
				cause_charge(inquiry, &finding->cause, part->index);
			}
		}
	}
}

static void pair_explain(struct inquiry *inquiry, struct cost_pair pair)
{
	struct old_line line = old_line_find(inquiry, pair.count, true);

	if (line.suspect && growth_is_in_proportion(inquiry, line.suspect, pair.count)) {
		old_line_charge(inquiry, line, pair.count);
		findings_extend(inquiry, pair.size, pair.size);
	}
	new_lines_find(inquiry, pair);
	old_lines_find(inquiry, pair.count);
	findings_extend(inquiry, pair.size, pair.size);
	old_lines_find(inquiry, pair.size);
}

static void peak_explain(struct inquiry *inquiry)
{
	findings_extend(inquiry, COST_PEAK, COST_BYTES);
	for (guint i = 0; i < inquiry->accounts->len; i++)
		inquiry->debts[i].is_open[COST_PEAK] &= !inquiry->debts[i].has_cause;
	inquiry->rooms = NULL;
	new_lines_find(inquiry, (struct cost_pair){COST_PEAK, COST_PEAK});
	old_lines_find(inquiry, COST_PEAK);
}

static void rest_charge(struct inquiry *inquiry)
{
	for (guint i = 0; i < inquiry->accounts->len; i++)
		for (enum cost cost = 0; cost < COST_COUNT; cost++)
			if (account_exceeds(account_at(inquiry, i), cost) &&
			    !inquiry->debts[i].has_cause)
				cause_charge(inquiry, cause_of(inquiry, NULL, cost, false), i);
}

static int account_compare(const void *left, const void *right, void *data)
{
	const struct account *a = *(const struct account *const *)left;
	const struct account *b = *(const struct account *const *)right;
	enum cost cost = *(const enum cost *)data;

	if (a->growth[cost] != b->growth[cost])
		return a->growth[cost] < b->growth[cost] ? 1 : -1;
	return (a > b) - (a < b);
}

/* Sorts @cause's accounts, and keeps each once. */
static void accounts_settle(struct cause *cause)
{
	enum cost order = cost_is_leak(cause->cost) ? COST_UNFREED : cause->cost;
	GPtrArray *accounts = cause->accounts;
	guint kept = 0;

	g_ptr_array_sort_with_data(accounts, account_compare, &order);
	for (guint i = 0; i < accounts->len; i++)
		if (!kept || accounts->pdata[kept - 1] != accounts->pdata[i])
			accounts->pdata[kept++] = accounts->pdata[i];
	g_ptr_array_set_size(accounts, kept);
}

static GHashTable *accounts_set(const struct cause *cause)
{
	GHashTable *set = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < cause->accounts->len; i++)
		g_hash_table_add(set, cause->accounts->pdata[i]);
	return set;
}

static void finding_settle(const struct inquiry *inquiry, struct finding *finding)
{
	g_autoptr(GHashTable) accounts = accounts_set(&finding->cause);

	accounts_settle(&finding->cause);
	for (guint i = 0; finding->suspect && i < finding->suspect->accounts->len; i++) {
		const struct share *part = share_at(finding->suspect->accounts, i);

		if (g_hash_table_contains(accounts, account_at(inquiry, part->index)))
			costs_add(&finding->cause.costs, &part->costs);
	}
}

static void cause_absorb(struct cause *cause, struct cause *part)
{
	g_ptr_array_extend(cause->accounts, part->accounts, NULL, NULL);
	g_ptr_array_set_size(part->accounts, 0);
	accounts_settle(cause);
}

static bool site_is_beneath(struct resolver *resolver, const struct site *site,
			    const struct report_frame *line)
{
	struct frame_cursor cursor = frame_cursor_at(resolver, site->stack);

	for (const struct report_frame *frame; (frame = frame_cursor_next(&cursor));)
		if (frame->line_id == line->line_id)
			return true;
	return false;
}

/* New code that leaks also allocates more, and is one cause. */
static void leak_absorb_growth(struct inquiry *inquiry, struct cause *leak)
{
	for (guint i = 0; i < inquiry->findings->len; i++) {
		struct cause *other = inquiry->findings->pdata[i];

		if (!cost_is_leak(other->cost) && other->frame &&
		    (other->is_exact ? site_is_beneath(inquiry->resolver, leak->site, other->frame)
				     : other->frame->line_id == leak->frame->line_id))
			cause_absorb(leak, other);
	}
}

/* One lost pointer leaks the blocks of many lines, and only in the accounts that lose it. */
static void leak_absorb_structure(struct inquiry *inquiry, struct cause *leak)
{
	g_autoptr(GHashTable) accounts = accounts_set(leak);
	g_autoptr(GPtrArray) parts = g_ptr_array_new();

	for (guint at = 0; at < inquiry->findings->len; at++) {
		struct cause *other = inquiry->findings->pdata[at];
		bool is_part = other != leak && cost_is_leak(other->cost) && other->frame &&
			       other->accounts->len;

		for (guint i = 0; is_part && i < other->accounts->len; i++)
			is_part = g_hash_table_contains(accounts, other->accounts->pdata[i]);
		if (is_part)
			g_ptr_array_add(parts, other);
	}
	for (guint i = 0; parts->len + 1 >= MIN_STRUCTURE_LINES && i < parts->len; i++) {
		struct cause *part = parts->pdata[i];

		g_ptr_array_add(leak->other_lines, (void *)part->frame);
		costs_add(&leak->costs, &part->costs);
		leak->is_exact &= part->is_exact;
		cause_absorb(leak, part);
	}
}

/* Leaks come first, and then the causes with the most accounts. Sites are in order of first use. */
static int cause_compare(const void *left, const void *right)
{
	const struct cause *a = *(struct cause *const *)left;
	const struct cause *b = *(struct cause *const *)right;

	if (!a->site != !b->site)
		return a->site ? -1 : 1;
	if (cost_is_leak(a->cost) != cost_is_leak(b->cost))
		return cost_is_leak(a->cost) ? -1 : 1;
	if (a->accounts->len != b->accounts->len)
		return a->accounts->len < b->accounts->len ? 1 : -1;
	return (a->site > b->site) - (a->site < b->site);
}

static void findings_merge(struct inquiry *inquiry)
{
	GPtrArray *findings = inquiry->findings;

	for (guint i = 0; i < findings->len; i++)
		finding_settle(inquiry, findings->pdata[i]);
	g_ptr_array_sort(findings, cause_compare);
	for (guint i = 0; i < findings->len; i++) {
		struct cause *cause = findings->pdata[i];

		if (cost_is_leak(cause->cost) && cause->frame && cause->accounts->len) {
			leak_absorb_structure(inquiry, cause);
			leak_absorb_growth(inquiry, cause);
		}
	}
	for (guint i = findings->len; i--;)
		if (!((struct cause *)findings->pdata[i])->accounts->len)
			g_ptr_array_remove_index(findings, i);
	if (findings->len <= MAX_CAUSES)
		return;

	struct cause *rest = findings->pdata[MAX_CAUSES - 1];

	rest->frame = NULL;
	rest->site = NULL;
	rest->is_exact = false;
	for (guint i = MAX_CAUSES; i < findings->len; i++)
		cause_absorb(rest, findings->pdata[i]);
	g_ptr_array_set_size(findings, MAX_CAUSES);
}

GPtrArray *causes_find(struct resolver *resolver, const GArray *accounts, struct room *rooms)
{
	g_autofree struct debt *debts = g_new0(struct debt, accounts->len + 1);
	struct inquiry inquiry = {resolver, accounts, debts, rooms,
				  .findings = g_ptr_array_new_with_free_func(finding_destroy)};
	bool has_excess = false;

	for (guint i = 0; i < accounts->len; i++) {
		for (enum cost cost = 0; cost < COST_COUNT; cost++) {
			debts[i].unexplained[cost] = account_at(&inquiry, i)->growth[cost];
			debts[i].is_open[cost] = account_exceeds(account_at(&inquiry, i), cost);
			has_excess |= debts[i].is_open[cost];
		}
	}
	if (!has_excess)
		return inquiry.findings;
	inquiry.suspects = suspects_collect(resolver, accounts);
	pair_explain(&inquiry, (struct cost_pair){COST_ALLOCATIONS, COST_BYTES});
	pair_explain(&inquiry, (struct cost_pair){COST_UNFREED_BLOCKS, COST_UNFREED});
	peak_explain(&inquiry);
	rest_charge(&inquiry);
	findings_merge(&inquiry);
	g_ptr_array_unref(inquiry.suspects);
	return inquiry.findings;
}
