#include "analyzer/compare/causes.h"

#include "analyzer/compare/new_lines.h"
#include "analyzer/compare/old_lines.h"

/* So many leaks in the same accounts are taken for one structure. */
#define MIN_STRUCTURE_LINES 3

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
				inquiry_charge(inquiry, &finding->cause, part->index);
			}
		}
	}
}

static void pair_explain(struct inquiry *inquiry, struct cost_pair pair)
{
	if (old_line_find_certain(inquiry, pair.count))
		findings_extend(inquiry, pair.size, pair.size);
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
				inquiry_charge(inquiry, inquiry_cause(inquiry, NULL, cost, false),
					       i);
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

static void inquiry_run(struct inquiry *inquiry)
{
	inquiry->suspects = suspects_collect(inquiry->resolver, inquiry->accounts);
	pair_explain(inquiry, (struct cost_pair){COST_ALLOCATIONS, COST_BYTES});
	pair_explain(inquiry, (struct cost_pair){COST_UNFREED_BLOCKS, COST_UNFREED});
	peak_explain(inquiry);
	rest_charge(inquiry);
	findings_merge(inquiry);
	g_ptr_array_unref(inquiry->suspects);
}

GPtrArray *causes_find(struct resolver *resolver, const GArray *accounts, struct room *rooms)
{
	struct debt *debts = g_new0(struct debt, accounts->len + 1);
	struct inquiry inquiry = {resolver, accounts, debts, rooms,
				  .findings = inquiry_findings_create()};
	bool has_excess = false;

	for (guint i = 0; i < accounts->len; i++) {
		for (enum cost cost = 0; cost < COST_COUNT; cost++) {
			debts[i].unexplained[cost] = account_at(&inquiry, i)->growth[cost];
			debts[i].is_open[cost] = account_exceeds(account_at(&inquiry, i), cost);
			has_excess |= debts[i].is_open[cost];
		}
	}
	if (has_excess)
		inquiry_run(&inquiry);
	g_free(debts);
	return inquiry.findings;
}
