#include "analyzer/compare/comparison.h"

#include <string.h>

/* One key, in either run or both. Those that are joined form a tree under one root. */
struct entry {
	const char *key;
	const struct call_path *before;
	const struct call_path *after;
	guint parent;
	guint pairing;
	bool is_settled;
	/** Set only where its allocations changed: its functions, and a bit for each. */
	char **steps;
	uint64_t step_bits;
};

static void entry_clear(void *item)
{
	g_strfreev(((struct entry *)item)->steps);
}

static struct entry *entry_at(const GArray *entries, guint at)
{
	return &g_array_index(entries, struct entry, at);
}

static int entry_compare(const void *left, const void *right)
{
	return strcmp(((const struct entry *)left)->key, ((const struct entry *)right)->key);
}

static const struct call_path *path_find(const struct call_paths *paths, const char *key)
{
	const struct call_path *path = g_hash_table_lookup(paths->by_key, key);

	return path && path->figures.allocations ? path : NULL;
}

static double entry_gain(const struct entry *entry)
{
	return (entry->after ? (double)entry->after->figures.allocations : 0) -
	       (entry->before ? (double)entry->before->figures.allocations : 0);
}

static GArray *entries_collect(const struct call_paths *before, const struct call_paths *after)
{
	GArray *entries = g_array_new(FALSE, FALSE, sizeof(struct entry));

	g_array_set_clear_func(entries, entry_clear);
	for (guint i = 0; i < before->list->len + after->list->len; i++) {
		bool is_earlier = i < before->list->len;
		const struct call_path *path = is_earlier
						       ? before->list->pdata[i]
						       : after->list->pdata[i - before->list->len];
		struct entry entry = {.key = path->key,
				      .before = path_find(before, path->key),
				      .after = path_find(after, path->key)};

		if (path->figures.allocations && (is_earlier || !entry.before))
			g_array_append_val(entries, entry);
	}
	g_array_sort(entries, entry_compare);
	for (guint i = 0; i < entries->len; i++) {
		struct entry *entry = entry_at(entries, i);

		entry->parent = i;
		entry->pairing = G_MAXUINT;
		if (entry_gain(entry) == 0)
			continue;
		entry->steps = g_strsplit(entry->key, CALL_PATH_SEPARATOR, -1);
		for (char **step = entry->steps; *step; step++)
			entry->step_bits |= UINT64_C(1) << g_str_hash(*step) % 64;
	}
	return entries;
}

/* Whether @part is @whole with some functions left out. */
static bool entry_is_part_of(const struct entry *part, const struct entry *whole)
{
	char **wanted = part->steps;

	if (part->step_bits & ~whole->step_bits)
		return false;
	for (char **step = whole->steps; *step && *wanted; step++)
		wanted += !strcmp(*step, *wanted);
	return !*wanted;
}

static guint root_find(const GArray *entries, guint at)
{
	while (entry_at(entries, at)->parent != at) {
		struct entry *entry = entry_at(entries, at);

		at = entry->parent = entry_at(entries, entry->parent)->parent;
	}
	return at;
}

/* What some entries gained and lost between them. */
struct move {
	/** Allocations, then bytes. */
	double gained[2];
	double lost[2];
	/** The least that the busiest window can have had before, and the most after. */
	double window_before;
	double window_after;
};

static void move_add(struct move *move, const struct entry *entry)
{
	static const struct call_path none;
	const struct call_path *before = entry->before ?: &none;
	const struct call_path *after = entry->after ?: &none;
	const double changes[] = {
		entry_gain(entry),
		(double)after->figures.allocated_bytes - (double)before->figures.allocated_bytes,
	};

	for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
		move->gained[i] += MAX(changes[i], 0);
		move->lost[i] += MAX(-changes[i], 0);
	}
	/* A baseline may leave this figure out. */
	if (before->window_allocations != UINT64_MAX)
		move->window_before = MAX(move->window_before, (double)before->window_allocations);
	move->window_after += (double)after->window_allocations;
}

/* Otherwise a saving on one path would pay for a new one. */
static bool move_is_balanced(const struct move *move, double tolerance)
{
	for (size_t i = 0; i < G_N_ELEMENTS(move->gained); i++)
		if (ABS(move->gained[i] - move->lost[i]) > move->lost[i] * tolerance)
			return false;
	return move->window_after * (1 + tolerance) >= move->window_before;
}

static bool entries_match_exactly(const struct entry *gainer, const struct entry *loser)
{
	struct move move = {0};

	move_add(&move, gainer);
	move_add(&move, loser);
	return move_is_balanced(&move, 0);
}

/* With @in_pairs, each entry that is joined is settled. */
static void entries_link(const GArray *entries, bool in_pairs)
{
	g_autoptr(GPtrArray) losers = g_ptr_array_new();

	for (guint i = 0; i < entries->len; i++)
		if (entry_gain(entry_at(entries, i)) < 0)
			g_ptr_array_add(losers, entry_at(entries, i));
	for (guint i = 0; i < entries->len; i++) {
		struct entry *gainer = entry_at(entries, i);

		for (guint j = 0; entry_gain(gainer) > 0 && j < losers->len; j++) {
			struct entry *loser = losers->pdata[j];

			if (gainer->is_settled || loser->is_settled ||
			    (gainer->before && loser->after) ||
			    !(entry_is_part_of(gainer, loser) || entry_is_part_of(loser, gainer)) ||
			    (in_pairs && !entries_match_exactly(gainer, loser)))
				continue;
			entry_at(entries, root_find(entries, i))->parent =
				root_find(entries, loser->parent);
			gainer->is_settled = loser->is_settled = in_pairs;
		}
	}
}

/* Exact pairs go first, so that a real change nearby does not take them apart. */
static void entries_join(const GArray *entries, double tolerance)
{
	struct move *moves = g_new0(struct move, entries->len + 1);

	entries_link(entries, true);
	entries_link(entries, false);
	for (guint i = 0; i < entries->len; i++) {
		struct entry *entry = entry_at(entries, i);

		entry->parent = root_find(entries, i);
		move_add(&moves[entry->parent], entry);
	}
	for (guint i = 0; i < entries->len; i++) {
		struct entry *entry = entry_at(entries, i);

		if (!move_is_balanced(&moves[entry->parent], tolerance))
			entry->parent = i;
	}
	g_free(moves);
}

/* Where maxima fell in different windows is unknown, so the doubt goes to the later run. */
static void pairing_add(struct pairing *pairing, const struct entry *entry)
{
	if (entry->before) {
		figures_add(&pairing->before.figures, &entry->before->figures);
		pairing->before.window_allocations += entry->before->window_allocations;
		pairing->before.window_bytes += entry->before->window_bytes;
	}
	if (entry->after) {
		struct call_path *sum = &pairing->after;

		figures_add(&sum->figures, &entry->after->figures);
		sum->window_allocations =
			MAX(sum->window_allocations, entry->after->window_allocations);
		sum->window_bytes = MAX(sum->window_bytes, entry->after->window_bytes);
	}
}

GArray *comparison_pair_both(const struct call_paths *before, const struct call_paths *after,
			     double tolerance, guint *pairing_of_earlier, guint *pairing_of_path)
{
	g_autoptr(GArray) entries = entries_collect(before, after);
	double *best_gains = g_new0(double, entries->len + 1);
	GArray *pairings = g_array_new(FALSE, FALSE, sizeof(struct pairing));

	entries_join(entries, tolerance);
	for (guint i = 0; i < entries->len; i++) {
		const struct entry *entry = entry_at(entries, i);
		struct entry *root = entry_at(entries, root_find(entries, i));
		struct pairing fresh = {.key = entry->key};

		if (root->pairing == G_MAXUINT)
			root->pairing = g_array_append_val(pairings, fresh)->len - 1;

		struct pairing *pairing = &g_array_index(pairings, struct pairing, root->pairing);

		pairing_add(pairing, entry);
		if (entry->before && pairing_of_earlier)
			pairing_of_earlier[entry->before->index] = root->pairing;
		if (entry->after && pairing_of_path)
			pairing_of_path[entry->after->index] = root->pairing;
		if (entry->after &&
		    (!pairing->path || entry_gain(entry) > best_gains[root->pairing])) {
			pairing->key = entry->key;
			pairing->path = entry->after;
			best_gains[root->pairing] = entry_gain(entry);
		}
	}
	g_free(best_gains);
	return pairings;
}

GArray *comparison_pair(const struct call_paths *before, const struct call_paths *after,
			double tolerance, guint *pairing_of_path)
{
	return comparison_pair_both(before, after, tolerance, NULL, pairing_of_path);
}
