#include "analyzer/compare/baseline.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/base/quantity.h"
#include "analyzer/base/text_file.h"

#define MAGIC "ustack-baseline"
#define FORMAT_VERSION 1
#define UNSET UINT64_MAX

/* A number that a file may give once. */
struct field {
	const char *name;
	quantity_parser parse;
	uint64_t *value;
};

struct parser {
	struct baseline *baseline;
	uint64_t version;
};

/* Paths of this machine stay out of the file. */
static bool setting_is_kept(enum scope_key key, const char *value)
{
	return key != SCOPE_SUPPRESSIONS &&
	       !((key == SCOPE_OWN || key == SCOPE_MODULE) && g_path_is_absolute(value));
}

static int path_compare(const void *left, const void *right)
{
	return strcmp((*(struct call_path *const *)left)->key,
		      (*(struct call_path *const *)right)->key);
}

void baseline_write(FILE *out, const struct report *report, const struct call_paths *paths,
		    const struct scope *scope)
{
	const struct windows *windows = report->profile->windows;
	const struct figures *total = &report_heap(report)->total;
	g_autoptr(GPtrArray) sorted = g_ptr_array_new();

	fputs("# What `ustack check --baseline` allows. `ustack baseline` writes it anew.\n", out);
	fprintf(out, MAGIC " %d\n", FORMAT_VERSION);
	for (int key = 0; key < SCOPE_KEY_COUNT; key++)
		for (char **value = scope->values[key]; value && *value; value++)
			if (setting_is_kept(key, *value))
				fprintf(out, "%s %s\n", scope_settings[key].name, *value);
	fputc('\n', out);
	if (windows)
		fprintf(out, "windows %" PRIu64 "\n", windows->count);
	fprintf(out, "peak %" PRIu64 "\nunfreed %" PRIu64 "\n\n", total->peak_bytes,
		total->unfreed_bytes);

	g_ptr_array_extend(sorted, paths->list, NULL, NULL);
	g_ptr_array_sort(sorted, path_compare);
	for (guint i = 0; i < sorted->len; i++) {
		const struct call_path *path = sorted->pdata[i];

		if (!path->figures.allocations)
			continue;
		fprintf(out, "path %s  allocations=%" PRIu64 " bytes=%" PRIu64, path->key,
			path->figures.allocations, path->figures.allocated_bytes);
		if (windows)
			fprintf(out, " window-allocations=%" PRIu64 " window-bytes=%" PRIu64,
				path->window_allocations, path->window_bytes);
		fputc('\n', out);
	}
}

static const struct field *field_find(const struct field *fields, const char *name)
{
	for (; fields->name; fields++)
		if (!g_ascii_strcasecmp(fields->name, name))
			return fields;
	return NULL;
}

static bool field_parse(const struct field *field, const char *text, GError **error)
{
	if (*field->value != UNSET)
		return text_refuse(error, "'%s' is given twice", field->name);
	if (field->parse(text, field->value, error))
		return true;
	g_prefix_error(error, "%s: ", field->name);
	return false;
}

/* Whether a `>` after @key is part of an operator's or a module's name. */
static bool name_goes_on(const GString *key)
{
	const char *step = g_strrstr(key->str, CALL_PATH_SEPARATOR) ?: key->str;

	return g_regex_match_simple("(\\boperator(-|<=|>)?|^( > )?\\[[^]]*)$", step, G_REGEX_RAW,
				    0);
}

/* Makes each run of spaces one space, and puts one on each side of a separator. */
static char *key_normalize(const char *text)
{
	GString *key = g_string_new(NULL);

	for (const char *at = text; *at; at++) {
		bool follows_space = !key->len || key->str[key->len - 1] == ' ';

		if (*at == '>' && follows_space)
			g_string_append(key, "> ");
		else if (*at == '>' && !name_goes_on(key))
			g_string_append(key, CALL_PATH_SEPARATOR);
		else if (!g_ascii_isspace(*at))
			g_string_append_c(key, *at);
		else if (!follows_space)
			g_string_append_c(key, ' ');
	}
	return g_strchomp(g_string_free(key, FALSE));
}

static bool path_parse(struct baseline *baseline, const char *text, GError **error)
{
	/* The path, and then a name and a value by turns. `operator=` is no name. */
	g_auto(GStrv) parts =
		g_regex_split_simple("\\s+(?!operator)([A-Za-z_-]+)\\s*=", text, G_REGEX_RAW, 0);
	g_autofree char *key = key_normalize(parts[0] ?: "");

	if (g_hash_table_contains(baseline->paths->by_key, key))
		return text_refuse(error, "the path '%s' is given twice: keep one", key);

	struct call_path *path = call_paths_intern(baseline->paths, key);
	const struct field fields[] = {
		{"allocations", quantity_parse_count, &path->figures.allocations},
		{"bytes", quantity_parse_size, &path->figures.allocated_bytes},
		{"window-allocations", quantity_parse_count, &path->window_allocations},
		{"window-bytes", quantity_parse_size, &path->window_bytes},
		{0},
	};

	for (const struct field *field = fields; field->name; field++)
		*field->value = UNSET;
	for (guint i = 1; i < g_strv_length(parts); i += 2) {
		const struct field *field = field_find(fields, parts[i]);

		if (!field)
			return text_refuse(error,
					   "unknown figure '%s': a path has allocations, bytes, "
					   "window-allocations and window-bytes",
					   parts[i]);
		if (!field_parse(field, parts[i + 1] ?: "", error))
			return false;
		if (!parts[i + 1])
			break;
	}
	if (!*key || path->figures.allocations == UNSET || path->figures.allocated_bytes == UNSET)
		return text_refuse(error, "write a path as: path A > B allocations=N bytes=SIZE");
	return true;
}

static bool setting_parse(struct scope *scope, const char *name, const char *value, GError **error)
{
	for (int key = 0; key < SCOPE_KEY_COUNT; key++) {
		if (g_ascii_strcasecmp(name, scope_settings[key].name) != 0)
			continue;
		if (!*value)
			return text_refuse(error, "'%s' needs a value", name);
		if (scope->values[key] && !scope_settings[key].is_repeatable)
			return text_refuse(error, "'%s' is given twice", name);
		scope_add(scope, key, value);
		return scope_check_value(key, value, error);
	}
	return text_refuse(error, "a baseline has no line that starts with '%s'", name);
}

static bool line_parse(char *line, void *data, GError **error)
{
	struct parser *parser = data;
	struct baseline *baseline = parser->baseline;
	size_t length = strcspn(line, " \t=:");
	g_autofree char *name = g_strndup(line, length);
	char *value = g_strchug(line + length);
	const struct field fields[] = {
		{MAGIC, quantity_parse_count, &parser->version},
		{"windows", quantity_parse_count, &baseline->windows},
		{"peak", quantity_parse_size, &baseline->peak_bytes},
		{"unfreed", quantity_parse_size, &baseline->unfreed_bytes},
		{0},
	};
	const struct field *field = field_find(fields, name);

	if (*value == '=' || *value == ':')
		value = g_strchug(value + 1);
	if (g_str_has_prefix(line, "<<<<<<<") || g_str_has_prefix(line, "======="))
		return text_refuse(error, "a merge conflict is left here");
	if (parser->version == UNSET && field != fields)
		return text_refuse(error, "not a baseline: its first line must be '" MAGIC " %d'",
				   FORMAT_VERSION);
	if (!g_ascii_strcasecmp(name, "path"))
		return path_parse(baseline, value, error);
	if (!field)
		return setting_parse(&baseline->scope, name, value, error);
	if (!field_parse(field, value, error))
		return false;
	return parser->version == FORMAT_VERSION ||
	       text_refuse(error, "this ustack reads baselines of version %d, not %s",
			   FORMAT_VERSION, value);
}

struct baseline *baseline_load(const char *path, GError **error)
{
	g_autoptr(Baseline) baseline = g_new0(struct baseline, 1);
	struct parser parser = {baseline, UNSET};

	baseline->windows = baseline->peak_bytes = baseline->unfreed_bytes = UNSET;
	baseline->paths = call_paths_create();
	if (!text_file_read(path, line_parse, &parser, error))
		return NULL;
	if (parser.version == UNSET) {
		text_refuse(error, "%s: the baseline is empty; `ustack baseline` writes one", path);
		return NULL;
	}
	if (baseline->windows == UNSET)
		baseline->windows = 0;
	return g_steal_pointer(&baseline);
}

void baseline_destroy(struct baseline *baseline)
{
	scope_deinit(&baseline->scope);
	call_paths_destroy(baseline->paths);
	g_free(baseline);
}

static int text_compare(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

/* Returns the options that give a setting, in a form that compares. */
static char *setting_spell(const struct scope *scope, enum scope_key key)
{
	g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);

	for (char **value = scope->values[key]; value && *value; value++) {
		GString *option = g_string_new(*value);

		if (key == SCOPE_WITHIN)
			g_string_replace(option, " ", "", 0);
		g_string_prepend(g_string_prepend_c(option, ' '), scope_settings[key].name);
		g_string_prepend(option, "--");
		if (setting_is_kept(key, *value) && strcmp(option->str, "--skip 0") != 0)
			g_ptr_array_add(options, g_strdup(option->str));
		g_string_free(option, TRUE);
	}
	g_ptr_array_sort(options, text_compare);
	g_ptr_array_add(options, NULL);
	return g_strjoinv(" ", (char **)options->pdata);
}

void baseline_lend_scope(const struct baseline *baseline, struct scope *scope,
			 struct warning_list *conflicts)
{
	bool has_windows = scope->values[SCOPE_WITHIN] || scope->values[SCOPE_WINDOW];

	for (int key = 0; key < SCOPE_KEY_COUNT; key++) {
		g_autofree char *theirs = setting_spell(&baseline->scope, key);
		g_autofree char *ours = setting_spell(scope, key);

		if (scope->values[key] && strcmp(ours, theirs) != 0)
			warning_list_add(
				conflicts, "other-scope",
				"the baseline was made %s %s, so its figures do not compare",
				*theirs ? "with" : "without", *theirs ? theirs : ours);
		else if (!scope->values[key] &&
			 !(has_windows && (key == SCOPE_WITHIN || key == SCOPE_WINDOW)))
			scope->values[key] = g_strdupv(baseline->scope.values[key]);
	}
}
