#include "analyzer/compare/diff.h"

#include <string.h>

#include "analyzer/base/text_file.h"
#include "analyzer/compare/comparison.h"
#include "analyzer/compare/diff_html.h"
#include "analyzer/format/json_report.h"
#include "analyzer/format/text.h"

#define SCHEMA 1
#define DEFAULT_TOP 15
#define MAX_PATH_LENGTH 84

static uint64_t change_size(const struct figures *before, const struct figures *after,
			    enum measure measure)
{
	uint64_t a = measure_of(before, measure);
	uint64_t b = measure_of(after, measure);

	return MAX(a, b) - MIN(a, b);
}

static struct spelling change_spell(const struct figures *before, const struct figures *after,
				    enum measure measure)
{
	uint64_t size = change_size(before, after, measure);
	struct spelling spelling = {"0"};

	if (size)
		g_snprintf(spelling.text, sizeof(spelling.text), "%c%s",
			   measure_of(after, measure) > measure_of(before, measure) ? '+' : '-',
			   measure_spell(measure, size).text);
	return spelling;
}

static bool leaks_compare(const struct report *before, const struct report *after)
{
	return before->leaks.has_census && after->leaks.has_census;
}

static bool measure_is_compared(enum measure measure, bool has_leaks)
{
	return measure < MEASURE_COUNT || (measure == MEASURE_LEAKED && has_leaks);
}

/*
 * How much a pairing matters: by the chosen measure, or else by the largest share of a total that
 * it changed. Who happened to hold the peak changes with timing, so that counts only if chosen.
 */
static double pairing_weight(const struct pairing *pairing, const struct figures *totals,
			     bool has_leaks, const struct format_options *options)
{
	double weight = 0;

	for (enum measure measure = 0; measure <= MEASURE_LEAKED; measure++) {
		if (!measure_is_compared(measure, has_leaks))
			continue;

		uint64_t size =
			change_size(&pairing->before.figures, &pairing->after.figures, measure);

		if (options->has_measure ? measure == options->measure
					 : measure != MEASURE_PEAK && measure != MEASURE_TEMPORARY)
			weight = MAX(weight,
				     (double)size / (double)MAX(1, measure_of(totals, measure)));
	}
	return weight;
}

struct change {
	struct pairing pairing;
	double weight;
};

static int change_compare(const void *left, const void *right)
{
	double a = ((const struct change *)left)->weight;
	double b = ((const struct change *)right)->weight;

	return (a < b) - (a > b);
}

/* Returns an array of struct change, the weightiest first. */
static GArray *changes_find(const struct diff_side *before, const struct diff_side *after,
			    const struct format_options *options)
{
	g_autoptr(GArray) pairings =
		comparison_pair(before->paths, after->paths, COMPARISON_DEFAULT_TOLERANCE, NULL);
	GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct change));
	struct figures totals = report_heap(before->report)->total;

	figures_add(&totals, &report_heap(after->report)->total);
	for (guint i = 0; i < pairings->len; i++) {
		struct change change = {g_array_index(pairings, struct pairing, i), 0};

		change.weight =
			pairing_weight(&change.pairing, &totals,
				       leaks_compare(before->report, after->report), options);
		if (change.weight > 0)
			g_array_append_val(changes, change);
	}
	g_array_sort(changes, change_compare);
	return changes;
}

static void totals_print(FILE *out, const struct report *before, const struct report *after)
{
	const struct figures *a = &report_heap(before)->total;
	const struct figures *b = &report_heap(after)->total;
	g_auto(TextTable) table = text_table_make("lrrr");

	text_table_add(&table, "\tbefore\tafter\tchange");
	if (after->profile->windows)
		text_table_add(&table, "windows\t%s\t%s\t", COUNT(before->profile->windows->count),
			       COUNT(after->profile->windows->count));
	for (enum measure measure = 0; measure <= MEASURE_LEAKED; measure++)
		if (measure_is_compared(measure, leaks_compare(before, after)))
			text_table_add(&table, "%s\t%s\t%s\t%s", measure_name(measure),
				       measure_spell(measure, measure_of(a, measure)).text,
				       measure_spell(measure, measure_of(b, measure)).text,
				       change_spell(a, b, measure).text);
	text_table_print(&table, out);
	if (before->sample_bytes || after->sample_bytes)
		fputs("Figures from a sampled trace are estimates.\n", out);
}

static enum measure third_column(const struct format_options *options, bool has_leaks)
{
	bool is_shown =
		options->measure == MEASURE_ALLOCATIONS || options->measure == MEASURE_BYTES;

	if (options->has_measure && !is_shown)
		return options->measure;
	return has_leaks ? MEASURE_LEAKED : MEASURE_UNFREED;
}

static void row_add(struct text_table *table, const struct figures *before,
		    const struct figures *after, enum measure third, const char *label)
{
	text_table_add(table, "%s\t%s\t%s\t%s",
		       change_spell(before, after, MEASURE_ALLOCATIONS).text,
		       change_spell(before, after, MEASURE_BYTES).text,
		       change_spell(before, after, third).text, label);
}

static void change_add(struct text_table *table, const struct diff_side *after,
		       GHashTable *prefixes, const struct pairing *pairing, enum measure third,
		       const struct format_options *options)
{
	const struct figures *old = &pairing->before.figures;
	const struct figures *new = &pairing->after.figures;
	g_autoptr(GString) text = g_string_new(NULL);
	const char *key = pairing->key;

	if (pairing->path) {
		const struct report_frame *culprit = culprit_find(
			after->report->resolver, prefixes, pairing,
			old->allocations == new->allocations ? MEASURE_BYTES : MEASURE_ALLOCATIONS);

		if (culprit) {
			text_append_place(text, culprit);
			g_string_append(text, "  ");
		}
		g_string_append(text, old->allocations ? "" : "new: ");
	} else {
		g_string_append(text, "gone: ");
	}
	while (!options->stacks && strlen(key) > MAX_PATH_LENGTH &&
	       strstr(key + 1, CALL_PATH_SEPARATOR))
		key = strstr(key + 1, CALL_PATH_SEPARATOR);
	g_string_append_printf(text, "%s%s", key == pairing->key ? "" : "...", key);
	row_add(table, old, new, third, text->str);
}

static void text_write(const struct diff_side *before, const struct diff_side *after,
		       const struct format_options *options, FILE *out)
{
	g_autoptr(GArray) changes = changes_find(before, after, options);
	g_autoptr(GHashTable) prefixes = comparison_prefixes(before->paths);
	g_auto(TextTable) table = text_table_make("rrrl");
	guint count = MIN(changes->len, text_top(options, DEFAULT_TOP));
	enum measure third = third_column(options, leaks_compare(before->report, after->report));
	struct figures rest_before = {0};
	struct figures rest_after = {0};

	totals_print(out, before->report, after->report);
	text_print_warnings(out, "warning, before", &before->report->warnings);
	text_print_warnings(out, "warning, after", &after->report->warnings);
	if (!changes->len) {
		fputs("\nNo call path changed.\n", out);
		return;
	}
	text_table_add(&table, "allocations\tbytes\t%s\tcall path", measure_name(third));
	for (guint i = 0; i < changes->len; i++) {
		const struct pairing *pairing = &g_array_index(changes, struct change, i).pairing;

		if (i < count) {
			change_add(&table, after, prefixes, pairing, third, options);
		} else {
			figures_add(&rest_before, &pairing->before.figures);
			figures_add(&rest_after, &pairing->after.figures);
		}
	}
	if (count < changes->len)
		row_add(&table, &rest_before, &rest_after, third,
			COUNT_OF(changes->len - count, "more path"));
	fputc('\n', out);
	text_table_print(&table, out);
}

static void figures_write(struct json_writer *json, const char *key, const struct report *report,
			  const struct figures *figures)
{
	json_open(json, key, '{');
	json_figures(json, figures);
	json_classes(json, report, figures);
	json_close(json, '}');
}

static void side_write(struct json_writer *json, const char *key, const struct report *report)
{
	json_open(json, key, '{');
	json_bool(json, "complete", report->complete);
	json_number(json, "sample_bytes", report->sample_bytes);
	figures_write(json, "summary", report, &report_heap(report)->total);
	json_warnings(json, report);
	json_close(json, '}');
}

static void json_write(const struct diff_side *before, const struct diff_side *after,
		       const struct format_options *options, FILE *out)
{
	g_autoptr(GArray) changes = changes_find(before, after, options);
	struct json_writer json = {.out = out};

	json_open(&json, NULL, '{');
	json_number(&json, "schema", SCHEMA);
	side_write(&json, "before", before->report);
	side_write(&json, "after", after->report);
	json_open(&json, "changes", '[');
	for (guint i = 0; i < MIN(changes->len, text_top(options, G_MAXUINT)); i++) {
		const struct pairing *pairing = &g_array_index(changes, struct change, i).pairing;

		json_open(&json, NULL, '{');
		json_string(&json, "path", pairing->key);
		figures_write(&json, "before", before->report, &pairing->before.figures);
		figures_write(&json, "after", after->report, &pairing->after.figures);
		json_close(&json, '}');
	}
	json_close(&json, ']');
	json_close(&json, '}');
}

static const struct diff_format formats[] = {
	{"text", text_write},
	{"json", json_write},
	{"html", diff_html_write},
};

const struct diff_format *diff_format_find(const char *name, GError **error)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
		if (!strcmp(name, formats[i].name))
			return &formats[i];
		g_string_append_printf(names, "%s%s", i ? ", " : "", formats[i].name);
	}
	text_refuse(error, "unknown format '%s': a diff's formats are %s", name, names->str);
	return NULL;
}
