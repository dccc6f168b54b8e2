#include "analyzer/compare/renames.h"

#include <inttypes.h>
#include <string.h>

/* A path that allocates, as its interned steps. */
struct route {
	const struct call_path *path;
	GPtrArray *steps;
};

/* The routes of both runs that look alike. Of struct route *. */
struct lookalikes {
	GPtrArray *before;
	GPtrArray *after;
};

struct run {
	/** Of struct route. */
	GArray *routes;
	/** The set of its steps. */
	GHashTable *names;
	/** From each name that only this run has to what the other calls it, where known. */
	GHashTable *twins;
};

/* What routes must share, beyond their known functions. Figures that agree are the best evidence.
 */
enum evidence {
	EVIDENCE_TOTALS,
	EVIDENCE_WINDOWS,
	/** Only that no other route could be meant. */
	EVIDENCE_PLACE,
	EVIDENCE_COUNT,
};

static void route_clear(void *item)
{
	g_ptr_array_unref(((struct route *)item)->steps);
}

static struct route *route_at(const struct run *run, guint index)
{
	return &g_array_index(run->routes, struct route, index);
}

static struct run run_make(const struct call_paths *paths, GStringChunk *names)
{
	struct run run = {g_array_new(FALSE, FALSE, sizeof(struct route)),
			  g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};

	g_array_set_clear_func(run.routes, route_clear);
	for (guint i = 0; i < paths->list->len; i++) {
		struct route route = {.path = paths->list->pdata[i]};

		if (!route.path->figures.allocations)
			continue;

		g_auto(GStrv) steps = g_strsplit(route.path->key, CALL_PATH_SEPARATOR, -1);

		route.steps = g_ptr_array_new();
		for (char **step = steps; *step; step++) {
			char *name = g_string_chunk_insert_const(names, *step);

			g_ptr_array_add(route.steps, name);
			g_hash_table_add(run.names, name);
		}
		g_array_append_val(run.routes, route);
	}
	return run;
}

static void run_deinit(struct run *run)
{
	g_array_unref(run->routes);
	g_hash_table_unref(run->names);
	g_hash_table_unref(run->twins);
}

/* Returns @route with a gap for each name that @other lacks, or NULL if all have their twins. */
static char *route_outline(const struct route *route, const struct run *run,
			   const struct run *other, enum evidence evidence)
{
	const struct call_path *path = route->path;
	g_autoptr(GString) outline = g_string_new(NULL);
	bool has_unknown = false;

	for (guint i = 0; i < route->steps->len; i++) {
		const char *name = route->steps->pdata[i];
		bool is_shared = g_hash_table_contains(other->names, name);

		has_unknown |= !is_shared && !g_hash_table_contains(run->twins, name);
		g_string_append_printf(outline, "%s\n", is_shared ? name : "");
	}
	if (!has_unknown || (evidence == EVIDENCE_WINDOWS && !path->window_allocations))
		return NULL;
	if (evidence != EVIDENCE_PLACE)
		g_string_append_printf(outline, "%" PRIu64 " %" PRIu64,
				       evidence == EVIDENCE_TOTALS ? path->figures.allocations
								   : path->window_allocations,
				       evidence == EVIDENCE_TOTALS ? path->figures.allocated_bytes
								   : path->window_bytes);
	return g_string_free(g_steal_pointer(&outline), FALSE);
}

static void lookalikes_destroy(void *item)
{
	struct lookalikes *group = item;

	g_ptr_array_unref(group->before);
	g_ptr_array_unref(group->after);
	g_free(group);
}

static int lookalikes_compare(const void *left, const void *right)
{
	guint a = (*(struct lookalikes *const *)left)->after->len;
	guint b = (*(struct lookalikes *const *)right)->after->len;

	return (a > b) - (a < b);
}

/* Returns an array of struct lookalikes *, with the least doubtful first. */
static GPtrArray *lookalikes_collect(const struct run *before, const struct run *after,
				     enum evidence evidence)
{
	GPtrArray *groups = g_ptr_array_new_with_free_func(lookalikes_destroy);
	g_autoptr(GHashTable) by_outline =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (int is_after = 0; is_after <= 1; is_after++) {
		const struct run *run = is_after ? after : before;

		for (guint i = 0; i < run->routes->len; i++) {
			g_autofree char *outline = route_outline(
				route_at(run, i), run, is_after ? before : after, evidence);
			struct lookalikes *group =
				outline ? g_hash_table_lookup(by_outline, outline) : NULL;

			if (outline && !group) {
				group = g_new(struct lookalikes, 1);
				*group = (struct lookalikes){g_ptr_array_new(), g_ptr_array_new()};
				g_ptr_array_add(groups, group);
				g_hash_table_insert(by_outline, g_steal_pointer(&outline), group);
			}
			if (group)
				g_ptr_array_add(is_after ? group->after : group->before,
						route_at(run, i));
		}
	}
	g_ptr_array_sort(groups, lookalikes_compare);
	return groups;
}

/* Whether two routes of one outline fit the twins that are known. */
static bool routes_agree(const struct route *old, const struct route *new, const struct run *before,
			 const struct run *after)
{
	for (guint i = 0; i < old->steps->len; i++) {
		const char *twin = g_hash_table_lookup(before->twins, old->steps->pdata[i]);

		if (twin ? twin != new->steps->pdata[i]
			 : g_hash_table_contains(after->twins, new->steps->pdata[i]))
			return false;
	}
	return true;
}

static void lookalikes_match(const struct lookalikes *group, struct run *before, struct run *after,
			     bool must_be_alone)
{
	for (guint i = 0; i < group->before->len; i++) {
		const struct route *old = group->before->pdata[i];
		const struct route *match = NULL;
		guint matches = 0;

		for (guint at = 0; at < group->after->len && matches <= must_be_alone; at++) {
			if (routes_agree(old, group->after->pdata[at], before, after)) {
				match = group->after->pdata[at];
				matches++;
			}
		}
		for (guint at = 0; matches == 1 && at < old->steps->len; at++) {
			void *from = old->steps->pdata[at];
			void *to = match->steps->pdata[at];

			if (from != to) {
				g_hash_table_insert(before->twins, from, to);
				g_hash_table_insert(after->twins, to, from);
			}
		}
	}
}

static char *route_key(const struct route *route)
{
	GString *key = g_string_new(NULL);

	for (guint i = 0; i < route->steps->len; i++)
		g_string_append_printf(key, "%s%s", i ? CALL_PATH_SEPARATOR : "",
				       (const char *)route->steps->pdata[i]);
	return g_string_free(key, FALSE);
}

static bool routes_differ_in_one_step(const struct route *a, const struct route *b)
{
	guint differences = 0;

	if (a->steps->len != b->steps->len ||
	    a->path->figures.allocations != b->path->figures.allocations ||
	    a->path->figures.allocated_bytes != b->path->figures.allocated_bytes)
		return false;
	for (guint i = 0; i < a->steps->len; i++)
		differences += a->steps->pdata[i] != b->steps->pdata[i];
	return differences == 1;
}

/*
 * Code that moves into a function which was there before leaves no name to follow. But its paths
 * vanish, and others with the very same figures appear. Each such @before gets the new steps.
 */
static void moves_follow(struct run *before, struct run *after, const struct call_paths *paths)
{
	g_autoptr(GPtrArray) vanished = g_ptr_array_new();
	/* From the bytes of the paths that appeared to a list of them. */
	g_autoptr(GHashTable) appeared = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL,
							       (GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < before->routes->len; i++) {
		g_autofree char *key = route_key(route_at(before, i));
		struct call_path *path = g_hash_table_lookup(paths->by_key, key);

		if (path && path->figures.allocations)
			g_hash_table_add(kept, path);
		else
			g_ptr_array_add(vanished, route_at(before, i));
	}
	for (guint i = 0; i < after->routes->len; i++) {
		struct route *route = route_at(after, i);
		void *bytes = (void *)&route->path->figures.allocated_bytes;

		if (g_hash_table_contains(kept, route->path))
			continue;
		if (!g_hash_table_contains(appeared, bytes))
			g_hash_table_insert(appeared, bytes, g_ptr_array_new());
		g_ptr_array_add(g_hash_table_lookup(appeared, bytes), route);
	}
	for (guint i = 0; i < vanished->len; i++) {
		struct route *old = vanished->pdata[i];
		GPtrArray *alike =
			g_hash_table_lookup(appeared, &old->path->figures.allocated_bytes);

		for (guint at = 0; alike && at < alike->len; at++) {
			if (routes_differ_in_one_step(old, alike->pdata[at])) {
				struct route *new = g_ptr_array_steal_index_fast(alike, at);

				memcpy(old->steps->pdata, new->steps->pdata,
				       old->steps->len * sizeof(void *));
				break;
			}
		}
	}
}

struct call_paths *renames_follow(const struct call_paths *before, const struct call_paths *after)
{
	g_autoptr(GStringChunk) names = g_string_chunk_new(1 << 12);
	struct run old = run_make(before, names);
	struct run new = run_make(after, names);
	struct call_paths *renamed = call_paths_create();

	for (enum evidence evidence = 0; evidence < EVIDENCE_COUNT; evidence++) {
		g_autoptr(GPtrArray) groups = lookalikes_collect(&old, &new, evidence);

		for (guint i = 0; i < groups->len; i++)
			lookalikes_match(groups->pdata[i], &old, &new, evidence == EVIDENCE_PLACE);
	}
	for (guint i = 0; i < old.routes->len; i++) {
		GPtrArray *steps = route_at(&old, i)->steps;

		for (guint at = 0; at < steps->len; at++)
			steps->pdata[at] = g_hash_table_lookup(old.twins, steps->pdata[at])
						   ?: steps->pdata[at];
	}
	moves_follow(&old, &new, after);
	for (guint i = 0; i < old.routes->len; i++) {
		const struct call_path *path = route_at(&old, i)->path;
		g_autofree char *key = route_key(route_at(&old, i));
		struct call_path *copy = call_paths_intern(renamed, key);

		figures_add(&copy->figures, &path->figures);
		copy->window_allocations = MAX(copy->window_allocations, path->window_allocations);
		copy->window_bytes = MAX(copy->window_bytes, path->window_bytes);
	}
	run_deinit(&old);
	run_deinit(&new);
	return renamed;
}
