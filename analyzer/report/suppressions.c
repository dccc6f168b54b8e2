#include "analyzer/report/suppressions.h"

#include <string.h>

#include "analyzer/base/text_file.h"

struct suppressions {
	/** Of GRegex *. */
	GPtrArray *rules;
};

/* A rule matches anywhere in a name, unless `^` or `$` ties it to an end. `*` is any text. */
static GRegex *rule_compile(const char *pattern, GError **error)
{
	g_autoptr(GString) regex = g_string_new(NULL);

	for (const char *at = pattern; *at; at++) {
		if (*at == '*')
			g_string_append(regex, ".*");
		else if ((*at == '^' && at == pattern) || (*at == '$' && !at[1]))
			g_string_append_c(regex, *at);
		else
			g_string_append_printf(regex, "\\x%02x", (unsigned char)*at);
	}
	return g_regex_new(regex->str, G_REGEX_RAW | G_REGEX_DOTALL, 0, error);
}

static bool rule_parse(char *line, void *data, GError **error)
{
	struct suppressions *suppressions = data;
	char *colon = strchr(line, ':');
	g_autofree char *type = g_strndup(line, colon ? colon - line : 0);

	if (g_ascii_strcasecmp(g_strstrip(type), "leak") != 0)
		return text_refuse(error, "'%s' is no suppression: write leak:PATTERN", line);

	char *pattern = g_strstrip(colon + 1);

	if (!*pattern)
		return text_refuse(error, "'leak:' needs a function, file or module after it");
	if (strstr(pattern, " leak:") || strstr(pattern, "\tleak:"))
		return text_refuse(error, "two suppressions on one line: give each its own");

	GRegex *rule = rule_compile(pattern, error);

	if (rule)
		g_ptr_array_add(suppressions->rules, rule);
	return rule != NULL;
}

struct suppressions *suppressions_load(const char *const *paths, GError **error)
{
	g_autoptr(Suppressions) suppressions = g_new(struct suppressions, 1);

	suppressions->rules = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
	for (; *paths; paths++)
		if (!text_file_read(*paths, rule_parse, suppressions, error))
			return NULL;
	return g_steal_pointer(&suppressions);
}

void suppressions_destroy(struct suppressions *suppressions)
{
	g_ptr_array_unref(suppressions->rules);
	g_free(suppressions);
}

static bool name_is_suppressed(const struct suppressions *suppressions, const char *name)
{
	for (guint i = 0; name && i < suppressions->rules->len; i++)
		if (g_regex_match(suppressions->rules->pdata[i], name, 0, NULL))
			return true;
	return false;
}

bool suppressions_match(const struct suppressions *suppressions, struct resolver *resolver,
			uint32_t stack)
{
	struct frame_cursor cursor = frame_cursor_at(resolver, stack);

	for (const struct report_frame *frame; (frame = frame_cursor_next(&cursor));)
		if (name_is_suppressed(suppressions, frame->symbol.function) ||
		    name_is_suppressed(suppressions, frame->name) ||
		    name_is_suppressed(suppressions, frame->symbol.file) ||
		    name_is_suppressed(suppressions, frame->symbol.module))
			return true;
	return false;
}
