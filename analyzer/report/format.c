#include "analyzer/report/format.h"

#include <string.h>

#include "analyzer/report/text_file.h"

static const struct format *const formats[] = {
	&format_text,
	&format_json,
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
