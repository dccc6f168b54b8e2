#include "analyzer/compare/baseline.h"

#include <string.h>

#include "analyzer/base/string_list.h"
#include "analyzer/base/text_file.h"
#include "analyzer/compare/baseline_fields.h"

const char *baseline_setting_name(enum scope_key key)
{
	/* `test` starts a test's own line. */
	return key == SCOPE_TEST ? "only-test" : scope_settings[key].name;
}

bool baseline_keeps_setting(enum scope_key key, const char *value)
{
	return key != SCOPE_SUPPRESSIONS &&
	       !((key == SCOPE_OWN || key == SCOPE_NOT_OWN || key == SCOPE_MODULE) &&
		 g_path_is_absolute(value));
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
	struct call_path read = {0};
	struct figures *figures = &read.figures;
	const struct field fields[] = {
		{"allocations", quantity_parse_count, &figures->allocations},
		{"bytes", quantity_parse_size, &figures->allocated_bytes},
		{"window-allocations", quantity_parse_count, &read.window_allocations},
		{"window-bytes", quantity_parse_size, &read.window_bytes},
		{"unfreed", quantity_parse_size, &figures->unfreed_bytes},
		{"unfreed-blocks", quantity_parse_count, &figures->unfreed_blocks},
		{0},
	};
	g_autofree char *steps = fields_parse(fields, text, error);

	if (!steps)
		return false;

	g_autofree char *key = key_normalize(steps);

	if (g_hash_table_contains(baseline->paths->by_key, key))
		return text_refuse(error, "the path '%s' is given twice: keep one", key);
	if (!*key || figures->allocations == FIELD_UNSET || figures->allocated_bytes == FIELD_UNSET)
		return text_refuse(error, "write a path as: path A > B allocations=N bytes=SIZE");
	if (figures->unfreed_bytes == FIELD_UNSET)
		figures->unfreed_bytes = 0;
	if (figures->unfreed_blocks == FIELD_UNSET)
		figures->unfreed_blocks = figures->unfreed_bytes ? figures->allocations : 0;

	struct call_path *path = call_paths_intern(baseline->paths, key);

	path->figures = *figures;
	path->window_allocations = read.window_allocations;
	path->window_bytes = read.window_bytes;
	return true;
}

static bool setting_parse(struct scope *scope, const char *name, const char *value, GError **error)
{
	for (int key = 0; key < SCOPE_KEY_COUNT; key++) {
		if (g_ascii_strcasecmp(name, baseline_setting_name(key)) != 0)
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
	struct baseline *baseline = data;
	size_t length = strcspn(line, " \t=:");
	g_autofree char *name = g_strndup(line, length);
	char *value = g_strchug(line + length);
	const struct field fields[] = {
		{BASELINE_MAGIC, quantity_parse_count, &baseline->version},
		{"windows", quantity_parse_count, &baseline->windows},
		{"leaked", quantity_parse_size, &baseline->leaked_bytes},
		field_of_cost("peak", COST_PEAK, &baseline->totals),
		field_of_cost("unfreed", COST_UNFREED, &baseline->totals),
		field_of_cost("unfreed-blocks", COST_UNFREED_BLOCKS, &baseline->totals),
		{0},
	};
	const struct field *field = field_find(fields, name);

	if (*value == '=' || *value == ':')
		value = g_strchug(value + 1);
	if (g_str_has_prefix(line, "<<<<<<<") || g_str_has_prefix(line, "======="))
		return text_refuse(error, "a merge conflict is left here");
	if (baseline->version == FIELD_UNSET && field != fields)
		return text_refuse(error,
				   "not a baseline: its first line must be '" BASELINE_MAGIC " %d'",
				   BASELINE_VERSION);
	if (!g_ascii_strcasecmp(name, "path"))
		return path_parse(baseline, value, error);
	for (int kind = 0; kind < BUDGET_KIND_COUNT; kind++)
		if (!g_ascii_strcasecmp(name, budget_keyword(kind)))
			return budgets_parse(&baseline->budgets[kind], kind, value, error);
	if (!field)
		return setting_parse(&baseline->scope, name, value, error);
	if (!field_parse(field, value, error))
		return false;
	return (baseline->version >= 1 && baseline->version <= BASELINE_VERSION) ||
	       text_refuse(error, "this ustack reads baselines up to version %d, not %s",
			   BASELINE_VERSION, value);
}

struct baseline *baseline_load(const char *path, GError **error)
{
	g_autoptr(Baseline) baseline = g_new0(struct baseline, 1);

	baseline->version = baseline->windows = baseline->leaked_bytes = FIELD_UNSET;
	for (enum cost cost = 0; cost < COST_COUNT; cost++)
		baseline->totals.of[cost] = FIELD_UNSET;
	for (int kind = 0; kind < BUDGET_KIND_COUNT; kind++)
		budgets_init(&baseline->budgets[kind]);
	baseline->paths = call_paths_create();
	if (!text_file_read(path, line_parse, baseline, error))
		return NULL;
	if (baseline->version == FIELD_UNSET) {
		text_refuse(error, "%s: the baseline is empty; `ustack baseline` writes one", path);
		return NULL;
	}
	if (baseline->paths->list->len && baseline->budgets[BUDGET_TEST].list->len) {
		text_refuse(error, "%s: a baseline has either tests or paths, and this has both",
			    path);
		return NULL;
	}
	/* The first release had no such line, and knew no other rules. */
	if (!baseline->scope.values[SCOPE_BLAME])
		scope_add(&baseline->scope, SCOPE_BLAME, "plain");
	if (baseline->windows == FIELD_UNSET)
		baseline->windows = 0;
	return g_steal_pointer(&baseline);
}

void baseline_destroy(struct baseline *baseline)
{
	scope_deinit(&baseline->scope);
	call_paths_destroy(baseline->paths);
	for (int kind = 0; kind < BUDGET_KIND_COUNT; kind++)
		budgets_deinit(&baseline->budgets[kind]);
	g_free(baseline);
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
		if (baseline_keeps_setting(key, *value) && strcmp(option->str, "--skip 0") != 0)
			g_ptr_array_add(options, g_strdup(option->str));
		g_string_free(option, TRUE);
	}
	string_list_sort(options);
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

		/* Tests are judged one by one, so any of them may be picked. */
		if (key == SCOPE_TEST && scope->values[key] &&
		    baseline->budgets[BUDGET_TEST].list->len)
			continue;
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
