#include "analyzer/compare/baseline_fields.h"

#include "analyzer/base/text_file.h"

const struct field *field_find(const struct field *fields, const char *name)
{
	for (; fields->name; fields++)
		if (!g_ascii_strcasecmp(fields->name, name))
			return fields;
	return NULL;
}

bool field_parse(const struct field *field, const char *text, GError **error)
{
	if (*field->value != FIELD_UNSET)
		return text_refuse(error, "'%s' is given twice", field->name);
	if (field->parse(text, field->value, error))
		return true;
	g_prefix_error(error, "%s: ", field->name);
	return false;
}

static void unknown_refuse(const struct field *fields, const char *name, GError **error)
{
	g_autoptr(GString) names = g_string_new(fields->name);

	while ((++fields)->name)
		g_string_append_printf(names, "%s%s", fields[1].name ? ", " : " and ",
				       fields->name);
	text_refuse(error, "unknown figure '%s': this line may have %s", name, names->str);
}

char *fields_parse(const struct field *fields, const char *text, GError **error)
{
	/* What comes first, and then a name and a value by turns. `operator=` is no name. */
	g_auto(GStrv) parts =
		g_regex_split_simple("\\s+(?!operator)([A-Za-z_-]+)\\s*=", text, G_REGEX_RAW, 0);

	for (const struct field *field = fields; field->name; field++)
		*field->value = FIELD_UNSET;
	for (guint i = 1; i < g_strv_length(parts); i += 2) {
		const struct field *field = field_find(fields, parts[i]);

		if (!field) {
			unknown_refuse(fields, parts[i], error);
			return NULL;
		}
		if (!field_parse(field, parts[i + 1] ?: "", error))
			return NULL;
	}
	return g_strdup(parts[0] ?: "");
}
