#include "analyzer/format/format.h"

#include <string.h>

#include "analyzer/base/output_file.h"
#include "analyzer/base/printable.h"
#include "analyzer/base/text_file.h"
#include "analyzer/report/moments.h"

static const struct format *const formats[] = {
	&format_text, &format_json, &format_html, &format_folded, &format_pprof, &format_massif,
};

char *format_names(void)
{
	GString *names = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "", formats[i]->name);
	return g_string_free(names, FALSE);
}

const struct format *format_find(const char *name, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (!strcmp(name, formats[i]->name))
			return formats[i];

	g_autofree char *names = format_names();

	text_refuse(error, "unknown format '%s': the formats are %s", name, names);
	return NULL;
}

static bool measure_check(const struct format *format, const struct report *report,
			  const struct format_options *options, GError **error)
{
	if (!options->has_measure || options->measure < MEASURE_COUNT)
		return true;
	if (measure_needs_census(options->measure) && !leaks_require(&report->leaks, error))
		return false;
	if (!format->has_any_measure &&
	    !(format == &format_pprof && options->measure == MEASURE_LEAKED))
		return text_refuse(error, "the format %s cannot rank by %s; text and folded can",
				   format->name, measure_name(options->measure));
	return options->measure != MEASURE_LIVE || report_has_moment(report) ||
	       text_refuse(error, "--by live needs a time: add --at TIME");
}

bool format_deliver(const struct format *format, const struct report *report,
		    const struct format_options *options, const char *path, GError **error)
{
	g_auto(OutputFile) output = {0};
	struct format_options chosen = *options;

	if (!moments_check(report, error) || !measure_check(format, report, options, error) ||
	    !output_file_open(&output, path, error))
		return false;
	if (report_has_moment(report) && format->has_any_measure && !options->has_measure) {
		chosen.has_measure = true;
		chosen.measure = MEASURE_LIVE;
	}
	if (!format->has_warnings || output.stream != stdout)
		for (guint i = 0; i < report->warnings.items->len; i++)
			printable_warn(warning_list_at(&report->warnings, i)->message);
	format->write(report, &chosen, output.stream);
	return output_file_commit(&output, error);
}
