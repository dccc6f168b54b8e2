#include "analyzer/compare/comparison.h"

#include <string.h>

/* One key, in either run or both. Those that are joined form a tree under one root. */
struct entry {
	const char *key;
	const struct call_path *before;
	const struct call_path *after;
	guint parent;
	guint pairing;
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

static void entries_join(const GArray *entries)
{
	g_autoptr(GPtrArray) losers = g_ptr_array_new();

	for (guint i = 0; i < entries->len; i++)
		if (entry_gain(entry_at(entries, i)) < 0)
			g_ptr_array_add(losers, entry_at(entries, i));
	for (guint i = 0; i < entries->len; i++) {
		const struct entry *gainer = entry_at(entries, i);

		for (guint j = 0; entry_gain(gainer) > 0 && j < losers->len; j++) {
			const struct entry *loser = losers->pdata[j];

			if ((!gainer->before || !loser->after) &&
			    (entry_is_part_of(gainer, loser) || entry_is_part_of(loser, gainer)))
				entry_at(entries, root_find(entries, i))->parent =
					root_find(entries, loser->parent);
		}
	}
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

GArray *comparison_pair(const struct call_paths *before, const struct call_paths *after)
{
	g_autoptr(GArray) entries = entries_collect(before, after);
	double *best_gains = g_new0(double, entries->len + 1);
	GArray *pairings = g_array_new(FALSE, FALSE, sizeof(struct pairing));

	entries_join(entries);
	for (guint i = 0; i < entries->len; i++) {
		const struct entry *entry = entry_at(entries, i);
		struct entry *root = entry_at(entries, root_find(entries, i));
		struct pairing fresh = {.key = entry->key};

		if (root->pairing == G_MAXUINT)
			root->pairing = g_array_append_val(pairings, fresh)->len - 1;

		struct pairing *pairing = &g_array_index(pairings, struct pairing, root->pairing);

		pairing_add(pairing, entry);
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
