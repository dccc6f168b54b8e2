/* The line that `ustack diff` shows for one path, worked out from the shape of its change. */
#include <string.h>

#include "analyzer/compare/comparison.h"

/* One line of one function of a path, and what went through it. */
struct candidate {
	const struct report_frame *frame;
	uint64_t value;
};

GHashTable *comparison_prefixes(const struct call_paths *paths)
{
	GHashTable *prefixes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (guint i = 0; i < paths->list->len; i++) {
		const struct call_path *path = paths->list->pdata[i];
		const char *key = path->key;

		if (!path->figures.allocations)
			continue;
		for (const char *end = key; (end = strstr(end, CALL_PATH_SEPARATOR)); end++)
			g_hash_table_add(prefixes, g_strndup(key, end - key));
		g_hash_table_add(prefixes, g_strdup(key));
	}
	return prefixes;
}

/* Returns how many of @key's leading functions the earlier run had, and sets how many it has. */
static guint known_depth(GHashTable *prefixes, const char *key, guint *depth)
{
	guint known = 0;

	*depth = 0;
	for (const char *end = key; end; (*depth)++) {
		end = strstr(end + 1, CALL_PATH_SEPARATOR);

		g_autofree char *prefix = end ? g_strndup(key, end - key) : g_strdup(key);

		known += g_hash_table_contains(prefixes, prefix);
	}
	return known;
}

static GArray *candidates_at(const struct call_path *path, const GPtrArray *chains, guint level,
			     enum measure measure)
{
	GArray *candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));

	for (guint i = 0; i < chains->len; i++) {
		const GPtrArray *frames = chains->pdata[i];
		const struct site *site = path->sites->pdata[i];
		uint64_t value = site_measure(site, measure);

		if (level >= frames->len)
			continue;

		struct candidate fresh = {frames->pdata[level], 0};
		guint at = 0;

		while (at < candidates->len &&
		       g_array_index(candidates, struct candidate, at).frame->line_id !=
			       fresh.frame->line_id)
			at++;
		if (at == candidates->len)
			g_array_append_val(candidates, fresh);
		g_array_index(candidates, struct candidate, at).value += value;
	}
	return candidates;
}

/* A line that accounts for exactly the growth is new. Of two alike, the later is the likelier. */
static const struct candidate *candidate_pick(const GArray *candidates, uint64_t growth)
{
	const struct candidate *best = NULL;

	for (guint i = 0; i < candidates->len; i++) {
		const struct candidate *other = &g_array_index(candidates, struct candidate, i);

		if (!best || other->value == growth ||
		    (best->value != growth && other->value > best->value))
			best = other;
	}
	return best;
}

/* In a path that was there before: the function with a new line, or else the innermost. */
static guint level_find(const struct call_path *path, const GPtrArray *chains, guint depth,
			enum measure measure, uint64_t growth)
{
	for (guint level = depth; level--;) {
		g_autoptr(GArray) candidates = candidates_at(path, chains, level, measure);

		if (candidates->len > 1 && candidate_pick(candidates, growth)->value == growth)
			return level;
	}
	return depth - 1;
}

const struct report_frame *culprit_find(struct resolver *resolver, GHashTable *prefixes,
					const struct pairing *pairing, enum measure measure)
{
	/* The line that lost may be gone, and those that are left say nothing of it. */
	if (measure_of(&pairing->after.figures, measure) <
	    measure_of(&pairing->before.figures, measure))
		return NULL;

	const struct call_path *path = pairing->path;
	g_autoptr(GPtrArray) chains =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	uint64_t growth = measure_of(&pairing->after.figures, measure) -
			  measure_of(&pairing->before.figures, measure);
	guint depth;
	guint known = known_depth(prefixes, path->key, &depth);

	for (guint i = 0; i < path->sites->len; i++)
		g_ptr_array_add(
			chains,
			call_path_frames(resolver,
					 ((const struct site *)path->sites->pdata[i])->stack));

	/* The new caller is the last function that the earlier run had on the way here. */
	guint level = known && !pairing->before.figures.allocations
			      ? known - 1
			      : level_find(path, chains, depth, measure, growth);
	g_autoptr(GArray) candidates = candidates_at(path, chains, level, measure);
	const struct candidate *best = candidate_pick(candidates, growth);

	return best ? best->frame : NULL;
}
