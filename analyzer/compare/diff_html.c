#include "analyzer/compare/diff_html.h"

#include "analyzer/compare/comparison.h"
#include "analyzer/format/html_page.h"
#include "analyzer/format/text.h"

static void run_write(struct json_writer *json, const char *key, const struct report *report)
{
	json_open(json, key, '{');
	html_run(json, report);
	json_close(json, '}');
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
	text_append_place(text, culprit_find(after->report->resolver, prefixes, pairing, measure));
}

void diff_html_write(const struct diff_side *before, const struct diff_side *after,
		     const struct format_options *options, FILE *out)
{
	g_autoptr(GArray) pairings =
		comparison_pair(before->paths, after->paths, COMPARISON_DEFAULT_TOLERANCE, NULL);
	g_autoptr(GHashTable) prefixes = comparison_prefixes(before->paths);
	g_autoptr(GString) place = g_string_new(NULL);
	struct json_writer json = html_page_begin(out, "diff");

	json_number(&json, "measure", options->has_measure ? options->measure : MEASURE_BYTES);
	json_open(&json, "diff", '{');
	run_write(&json, "before", before->report);
	run_write(&json, "after", after->report);
	json_string(&json, "separator", CALL_PATH_SEPARATOR);
	json_open(&json, "paths", '[');
	for (guint i = 0; i < pairings->len; i++) {
		const struct pairing *pairing = &g_array_index(pairings, struct pairing, i);

		place_append(g_string_truncate(place, 0), after, prefixes, pairing);
		json_open(&json, NULL, '{');
		json_string(&json, "key", pairing->key);
		json_string(&json, "place", place->str);
		json_open(&json, "before", '[');
		html_figures(&json, &pairing->before.figures);
		json_close(&json, ']');
		json_open(&json, "after", '[');
		html_figures(&json, &pairing->after.figures);
		json_close(&json, ']');
		json_close(&json, '}');
	}
	json_close(&json, ']');
	json_close(&json, '}');
	html_page_end(&json);
}
