#include "analyzer/symbols/typed_name.h"

#include <string.h>

#define MIN_SIMILAR_LENGTH 3

static bool is_word_char(char c)
{
	return g_ascii_isalnum(c) || c == '_';
}

/* Leaves out spaces and ABI tags, and template arguments unless @keeps_templates. */
static char *name_compact(const char *name, bool keeps_templates)
{
	GString *out = g_string_new(NULL);
	int depth = 0;

	for (const char *at = name; *at; at++) {
		if (*at == '[' && g_str_has_prefix(at, "[abi:") && strchr(at, ']')) {
			at = strchr(at, ']');
		} else if (!depth && *at == 'o' && g_str_has_prefix(at, "operator")) {
			size_t length =
				strlen("operator") + strspn(at + strlen("operator"), "<>=-");

			g_string_append_len(out, at, length);
			at += length - 1;
		} else if (!keeps_templates && (*at == '<' || (*at == '>' && depth))) {
			depth += *at == '<' ? 1 : -1;
		} else if (!depth && *at != ' ') {
			g_string_append_c(out, *at);
		}
	}
	return g_string_free(out, false);
}

/* Returns where the last parameter list starts, or the end if the name has none. */
static size_t parameters_start(const char *name)
{
	const char *close = strrchr(name, ')');
	int depth = 0;

	if (!close || strpbrk(close, ":>}"))
		return strlen(name);
	for (size_t i = close - name + 1; i-- > 0;) {
		depth += (name[i] == ')') - (name[i] == '(');
		if (!depth)
			return i;
	}
	return strlen(name);
}

static enum fit tail_fit(const char *name, size_t length, const char *typed)
{
	bool is_anchored = g_str_has_prefix(typed, "::");

	typed += is_anchored ? 2 : 0;

	size_t typed_length = strlen(typed), start = length - typed_length;

	if (typed_length > length || memcmp(name + start, typed, typed_length) != 0)
		return FIT_NONE;
	if (!start)
		return FIT_WITH_SCOPES;
	return !is_anchored && name[start - 1] == ':' ? FIT_WITHOUT_SCOPES : FIT_NONE;
}

enum fit typed_name_fit(const struct typed_name *typed, const char *function)
{
	enum fit best = FIT_NONE;

	for (int keeps_templates = 1; keeps_templates >= 0; keeps_templates--) {
		g_autofree char *name = name_compact(function, keeps_templates);
		const char *close = strrchr(name, ')');
		size_t ends[] = {strlen(name), close ? (size_t)(close - name) + 1 : 0,
				 parameters_start(name)};

		if (keeps_templates && !strcmp(name, typed->compact))
			return FIT_EXACT;
		for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
			/* A bracket in the middle of a name is no place to stop. */
			enum fit fit = ends[i] >= ends[2] ? tail_fit(name, ends[i], typed->compact)
							  : FIT_NONE;

			best = MAX(best, fit);
		}
	}
	return best;
}

/* Whether at most one character was added, dropped, changed or swapped with the next. */
static bool is_one_slip_away(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	return (*a && !strcmp(a + 1, b)) || (*b && !strcmp(a, b + 1)) ||
	       (*a && *b &&
		(!strcmp(a + 1, b + 1) || (a[0] == b[1] && a[1] == b[0] && !strcmp(a + 2, b + 2))));
}

/* Returns the function's own name in lower case, without scopes, templates or parameters. */
static char *name_last_word(const char *function)
{
	g_autofree char *name = name_compact(function, false);
	size_t end = parameters_start(name), start = end;

	while (start && is_word_char(name[start - 1]))
		start--;
	return g_ascii_strdown(name + start, end - start);
}

bool typed_name_resembles(const struct typed_name *typed, const char *function)
{
	if (strlen(typed->last_word) < MIN_SIMILAR_LENGTH)
		return false;

	g_autofree char *word = name_last_word(function);

	return strstr(word, typed->last_word) || is_one_slip_away(word, typed->last_word);
}

struct typed_name typed_name_make(const char *text)
{
	return (struct typed_name){name_compact(text, true), name_last_word(text)};
}

void typed_name_deinit(struct typed_name *typed)
{
	g_free(typed->compact);
	g_free(typed->last_word);
}
