#include "analyzer/compare/diff_html.h"

#include "analyzer/compare/comparison.h"
#include "analyzer/format/html_list.h"
#include "analyzer/format/html_page.h"
#include "analyzer/format/html_sites.h"
#include "analyzer/format/text.h"

/* Writes a `DiffRun`. Its stacks go with it, so that a search can find their files and lines. */
static void run_write(struct json_writer *json, const char *key, const struct diff_side *side,
		      const guint *pairing_of_path, const struct format_options *options)
{
	const struct site_table *heap = report_heap(side->report);
	g_autofree uint32_t *pairing_of_site = g_new0(uint32_t, heap->sites->len);
	const struct html_fold_options folding = {html_sites_budget(options, 4), pairing_of_site};
	GArray *paths = html_list_create();
	struct html_stacks stacks;
	struct html_fold fold;

	for (guint i = 0; i < side->paths->list->len; i++) {
		const GPtrArray *sites = ((struct call_path *)side->paths->list->pdata[i])->sites;

		for (guint at = 0; at < sites->len; at++)
			pairing_of_site[(const struct site *)sites->pdata[at] - site_at(heap, 0)] =
				pairing_of_path[i];
	}
	html_fold_init(&fold, heap, side->report->resolver, &folding);
	for (guint i = 0; i < fold.sites->len; i++)
		html_list_add(
			paths,
			pairing_of_site[g_array_index(fold.sites, struct html_site, i).sample]);

	html_stacks_init(&stacks, side->report->resolver);
	json_open(json, key, '{');
	html_run(json, side->report);
	html_sites_write(json, &stacks, side->report, &fold);
	html_list_write(json, "pathOfSite", paths);
	html_stacks_finish(&stacks, json);
	json_close(json, '}');
	html_fold_deinit(&fold);
}

/* Appends the line that the text diff names, if the path allocates more or less than it did. */
static void place_append(GString *text, const struct diff_side *after, GHashTable *prefixes,
			 const struct pairing *pairing)
{
	const struct figures *old = &pairing->before.figures;
	const struct figures *new = &pairing->after.figures;
	enum measure measure =
		old->allocations == new->allocations ? MEASURE_BYTES : MEASURE_ALLOCATIONS;

	if (!pairing->path || measure_of(old, measure) == measure_of(new, measure))
		return;

	const struct report_frame *culprit =
		culprit_find(after->report->resolver, prefixes, pairing, measure);

	if (culprit)
		text_append_place(text, culprit);
}

void diff_html_write(const struct diff_side *before, const struct diff_side *after,
		     const struct format_options *options, FILE *out)
{
	g_autofree guint *of_before = g_new0(guint, before->paths->list->len);
	g_autofree guint *of_after = g_new0(guint, after->paths->list->len);
	g_autoptr(GArray) pairings = comparison_pair_both(
		before->paths, after->paths, COMPARISON_DEFAULT_TOLERANCE, of_before, of_after);
	g_autoptr(GHashTable) prefixes = comparison_prefixes(before->paths);
	g_autoptr(GString) place = g_string_new(NULL);
	struct json_writer json = html_page_begin(out, "diff", options);

	json_open(&json, "diff", '{');
	run_write(&json, "before", before, of_before, options);
	run_write(&json, "after", after, of_after, options);
	json_string(&json, "separator", CALL_PATH_SEPARATOR);
	json_open(&json, "paths", '[');
	for (guint i = 0; i < pairings->len; i++) {
		const struct pairing *pairing = &g_array_index(pairings, struct pairing, i);

		place_append(g_string_truncate(place, 0), after, prefixes, pairing);
		json_open(&json, NULL, '{');
		json_string(&json, "key", pairing->key);
		json_string(&json, "place", place->str);
		json_close(&json, '}');
	}
	json_close(&json, ']');
	json_close(&json, '}');
	html_page_end(&json);
}
