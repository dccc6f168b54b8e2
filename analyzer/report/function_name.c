#include "analyzer/report/function_name.h"

#include <fnmatch.h>
#include <glib.h>
#include <string.h>

#define LAMBDA "{lambda}"
#define INITIALIZER "{initializer}"

static const char *const hidden_scopes[] = {
	"(anonymous namespace)::", "__cxx11::", "__1::", "__ndk1::", "_V2::", NULL};

static bool is_word_char(char c)
{
	return g_ascii_isalnum(c) || c == '_' || c == '$';
}

/* Returns the length of `operator<`, `operator new[]` or the like at @at, or 0. */
static size_t operator_length(const char *start, const char *at)
{
	static const char *const words[] = {"()",  "[]",  " new[]", " delete[]", " new", " delete",
					    "<=>", "<<=", ">>=",    "->*",       "<<",   ">>",
					    "<=",  ">=",  "->",     "<",         ">"};
	const char *symbol = at + strlen("operator");

	if (*at != 'o' || !g_str_has_prefix(at, "operator") || is_word_char(*symbol) ||
	    (at > start && is_word_char(at[-1])))
		return 0;
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		if (g_str_has_prefix(symbol, words[i]))
			return symbol - at + strlen(words[i]);
	/* A conversion's type may hold anything but its own parameter list. */
	if (*symbol == ' ')
		return symbol - at + strcspn(symbol, "<(");
	return symbol - at + strspn(symbol, "+-*/%^&|~!=,\"");
}

/* Returns what follows the bracket that closes the one at @at. */
static const char *bracket_skip(const char *at)
{
	const char *start = at;
	size_t angles = 0;
	size_t others = 0;

	do {
		size_t length = operator_length(start, at);

		if (length) {
			at += length;
			continue;
		}
		if (strchr("([{", *at))
			others++;
		else if (strchr(")]}", *at) && others)
			others--;
		else if (*at == '<' && !others)
			angles++;
		else if (*at == '>' && !others && at[-1] != '-')
			angles--;
		at++;
	} while (*at && (angles || others));
	return at;
}

static size_t prefix_length(const char *at, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (g_str_has_prefix(at, *prefixes))
			return strlen(*prefixes);
	return 0;
}

/* Returns the length of a lambda's name at @at, as GCC, Clang or rustc spell it, or 0. */
static size_t lambda_length(const char *at)
{
	static const char *const bracketed[] = {
		"{lambda", "<lambda", "{closure", "{{closure", "{unnamed type", "(lambda ", NULL};

	if (prefix_length(at, bracketed))
		return bracket_skip(at) - at;
	if (g_str_has_prefix(at, "$_") && g_ascii_isdigit(at[2]))
		return 2 + strspn(at + 2, "0123456789");
	return 0;
}

static bool is_rust_hash(const char *at)
{
	return g_str_has_prefix(at, "::h") && strspn(at + 3, "0123456789abcdef") == 16 &&
	       !is_word_char(at[19]);
}

static const char *qualifiers_skip(const char *at)
{
	static const char *const qualifiers[] = {" const", " volatile", " &&", " &", NULL};

	for (size_t length; (length = prefix_length(at, qualifiers));)
		at += length;
	return at;
}

/* Whether @at goes on with a lambda or a local class, rather than with a constant of a trait. */
static bool is_local_scope(const char *at)
{
	if (!g_str_has_prefix(at, "::"))
		return false;

	const char *end = at + strlen("::");

	if (lambda_length(end))
		return true;
	while (is_word_char(*end))
		end++;
	return g_str_has_prefix(end, "::") && !g_str_has_prefix(at, "::value::");
}

/*
 * Returns what follows the C++20 `requires` clause at @at. Nothing marks its end, but it ends with
 * a bracket or a trait's `::value`, and only what is defined inside the function can follow it.
 */
static const char *constraint_skip(const char *at)
{
	while (*at) {
		if (strchr("({", *at) || (*at == '<' && is_word_char(at[-1]))) {
			at = bracket_skip(at);
		} else if (g_str_has_prefix(at, "::value")) {
			at += strlen("::value");
		} else {
			at++;
			if (!g_str_has_prefix(at, "::{"))
				continue;
		}
		if (is_local_scope(at))
			break;
	}
	return at;
}

/* Skips a symbol's `@VERSION`, or a C++20 module's `@name.part:partition`. */
static const char *attachment_skip(const char *at)
{
	do
		at++;
	while (is_word_char(*at) || *at == '.' || (*at == ':' && at[1] != ':'));
	return at;
}

/* Takes what begins with a bracket. Returns what follows it. */
static const char *bracket_take(GString *name, const char *at, bool starts_part)
{
	const char *end = bracket_skip(at);

	/* Rust's `<Type as Trait>` and `{impl#0}` are parts of the name. */
	if (starts_part && *at == '<' && !name->len && *end) {
		static const char *const indirections[] = {"<",     "&",    "mut ", "*const ",
							   "*mut ", "dyn ", NULL};
		const char *type = at;

		for (size_t length; (length = prefix_length(type, indirections));)
			type += length;
		g_string_append_len(name, type, strcspn(type, "<> "));
	} else if (starts_part && g_str_has_prefix(at, "<impl ") && g_str_has_prefix(end, "::")) {
		end += strlen("::");
	} else if (starts_part && *at == '<' && g_str_has_suffix(name->str, "::")) {
		/* Rust's v0 names have their generic arguments as `function::<T>`. */
		g_string_truncate(name, name->len - strlen("::"));
	} else if (*at == '{') {
		g_string_append_len(name, at, MIN(strcspn(at, "#}"), (size_t)(end - at)));
		g_string_append_c(name, '}');
	} else if (g_str_has_prefix(at, "<char,") && g_str_has_suffix(name->str, "basic_string")) {
		g_string_erase(name, name->len - strlen("basic_string"), strlen("basic_"));
	}
	return *at == '(' ? qualifiers_skip(end) : end;
}

/* A conversion's type has scopes too. */
static void operator_append(GString *name, const char *at, size_t length)
{
	for (const char *end = at + length; at < end;) {
		size_t hidden = prefix_length(at, hidden_scopes);

		if (hidden && at[-1] == ':')
			at += hidden;
		else
			g_string_append_c(name, *at++);
	}
}

char *function_name_shorten(const char *function)
{
	/* Compilers name these after whatever comes first in the file, or number them. */
	static const char *const initializers[] = {"_GLOBAL__sub_I_",
						   "_GLOBAL__I_",
						   "_sub_I_",
						   "global constructors keyed to ",
						   "__static_initialization_and_destruction_",
						   "__cxx_global_var_init",
						   NULL};

	if (prefix_length(function, initializers))
		return g_strdup(INITIALIZER);

	GString *name = g_string_new(NULL);

	for (const char *at = function; *at;) {
		bool starts_part = !name->len || name->str[name->len - 1] == ':';
		size_t length;

		if (starts_part && (length = prefix_length(at, hidden_scopes))) {
			at += length;
		} else if (starts_part && (length = lambda_length(at))) {
			g_string_append(name, LAMBDA);
			at += length;
			if (g_str_has_prefix(at, "::operator()"))
				at += strlen("::operator()");
		} else if ((length = operator_length(function, at))) {
			operator_append(name, at, length);
			at += length;
			at += g_str_has_prefix(at, " <");
		} else if (strchr("<([{", *at)) {
			at = bracket_take(name, at, starts_part);
		} else if (g_str_has_prefix(at, " requires ")) {
			at = constraint_skip(at);
		} else if (name->len && *at == '@') {
			at = attachment_skip(at);
		} else if (g_str_has_prefix(at, " [") || is_rust_hash(at) ||
			   (name->len && *at == '.')) {
			break;
		} else if (*at++ == ' ') {
			/* All before a space was the return type. */
			g_string_truncate(name, 0);
		} else {
			g_string_append_c(name, at[-1]);
		}
	}
	if (!name->len)
		g_string_assign(name, function);
	return g_string_free(name, FALSE);
}

char *function_name_shorten_generated(const char *function)
{
	/* HotSpot writes `TYPE package.Class.method(TYPE, TYPE)`. */
	const char *parameters = strchr(function, '(');
	const char *space = strchr(function, ' ');

	if (parameters && space && space + 1 < parameters && parameters[-1] != ' ' &&
	    g_str_has_suffix(function, ")"))
		return g_strndup(space + 1, parameters - space - 1);
	return g_strdup(function);
}

const char *function_name_tail(const char *name, int count)
{
	for (const char *at = strstr(name, "operator ") ?: name + strlen(name); at - name > 2; at--)
		if (at[-1] == ':' && at[-2] == ':' && *at != '{' && !--count)
			return at;
	return name;
}

bool function_name_matches(const char *pattern, const char *name)
{
	for (;;) {
		if (!strcmp(pattern, name) || !fnmatch(pattern, name, 0))
			return true;

		/* The scopes of generated code end with a dot. */
		const char *scope_end = strstr(name, "::") ?: strchr(name, '.');

		if (!scope_end)
			return false;
		name = scope_end + (*scope_end == '.' ? 1 : 2);
	}
}
