#include "analyzer/format/format.h"

#include <string.h>

#include "analyzer/base/output_file.h"
#include "analyzer/base/printable.h"
#include "analyzer/base/text_file.h"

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

bool format_deliver(const struct format *format, const struct report *report,
		    const struct format_options *options, const char *path, GError **error)
{
	g_auto(OutputFile) output = {0};

	if (!output_file_open(&output, path, error))
		return false;
	if (!format->has_warnings || output.stream != stdout)
		for (guint i = 0; i < report->warnings.items->len; i++)
			printable_warn(warning_list_at(&report->warnings, i)->message);
	format->write(report, options, output.stream);
	return output_file_commit(&output, error);
}
