#include "analyzer/symbols/symbol_name.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <pthread.h>
#include <setjmp.h>
#include <string.h>

/* libiberty works on the stack, and by default refuses longer names than this. */
#define SHORT_SYMBOL_BYTES 1000
#define MAX_SYMBOL_BYTES (256 * 1024)
#define STACK_BYTES_PER_SYMBOL_BYTE 1024
#define STACK_BASE_BYTES (2 * 1024 * 1024)
/* Back references let a short symbol stand for a name of exponential length. */
#define MAX_NAME_BYTES (1024 * 1024)

static const struct suffix {
	const char *text;
	enum symbol_role role;
} suffixes[] = {
	{".cold", SYMBOL_COLD},
	{".part", SYMBOL_TAIL},
	{".isra", SYMBOL_CLONE},
	{".constprop", SYMBOL_CLONE},
	{".specialized", SYMBOL_CLONE},
	{".lto_priv", SYMBOL_WHOLE},
	{".llvm", SYMBOL_WHOLE},
	{".localalias", SYMBOL_WHOLE},
	{".__uniq", SYMBOL_WHOLE},
	{"._omp_fn", SYMBOL_REGION},
	{"._omp_cpyfn", SYMBOL_REGION},
	{".omp_outlined", SYMBOL_REGION},
	{".omp_outlined_debug__", SYMBOL_REGION},
};

/* Finds a known suffix, with or without a number, that ends at @length. Takes it off @length. */
static const struct suffix *suffix_take(const char *symbol, size_t *length)
{
	size_t end = *length;

	while (end && g_ascii_isdigit(symbol[end - 1]))
		end--;
	end = end && end < *length && symbol[end - 1] == '.' ? end - 1 : *length;
	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
		size_t size = strlen(suffixes[i].text);

		if (end > size && !memcmp(symbol + end - size, suffixes[i].text, size)) {
			*length = end - size;
			return &suffixes[i];
		}
	}
	return NULL;
}

size_t symbol_name_stem(const char *symbol, enum symbol_role *role)
{
	size_t length = strcspn(symbol, "@");
	enum symbol_role furthest = SYMBOL_WHOLE;

	if (memchr(symbol, '.', length)) {
		for (const struct suffix *suffix; (suffix = suffix_take(symbol, &length));)
			furthest = MAX(furthest, suffix->role);
	}
	if (role)
		*role = furthest;
	return length;
}

bool symbol_name_is_region(const char *symbol)
{
	enum symbol_role role;

	symbol_name_stem(symbol, &role);
	return role == SYMBOL_REGION || symbol_name_is_bare_region(symbol);
}

bool symbol_name_is_bare_region(const char *symbol)
{
	return g_str_has_prefix(symbol, ".omp");
}

bool symbol_name_is_mangled(const char *symbol)
{
	return symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}

struct demangling {
	const char *symbol;
	int cxx_options;
	GString *name;
	bool succeeded;
	jmp_buf too_long;
};

static void demangling_append(const char *text, size_t length, void *data)
{
	struct demangling *job = data;

	if (job->name->len + length > MAX_NAME_BYTES)
		longjmp(job->too_long, 1);
	g_string_append_len(job->name, text, length);
}

static void *demangling_run(void *data)
{
	struct demangling *job = data;

	if (setjmp(job->too_long))
		return NULL;
	/* Rust first: its older names are valid C++ ones too. */
	job->succeeded = rust_demangle_callback(job->symbol, DMGL_NO_OPTS, demangling_append, job);
	if (!job->succeeded) {
		g_string_truncate(job->name, 0);
		job->succeeded = cplus_demangle_v3_callback(job->symbol, job->cxx_options,
							    demangling_append, job);
	}
	return NULL;
}

static void demangling_run_on_large_stack(struct demangling *job, size_t length)
{
	pthread_attr_t attributes;
	pthread_t thread;

	job->cxx_options |= DMGL_NO_RECURSE_LIMIT;
	pthread_attr_init(&attributes);
	if (!pthread_attr_setstacksize(&attributes,
				       STACK_BASE_BYTES + length * STACK_BYTES_PER_SYMBOL_BYTE) &&
	    !pthread_create(&thread, &attributes, demangling_run, job))
		pthread_join(thread, NULL);
	pthread_attr_destroy(&attributes);
}

char *symbol_name_demangle(const char *symbol)
{
	size_t length = symbol_name_stem(symbol, NULL);
	char *stem = g_strndup(symbol, length);

	if (!symbol_name_is_mangled(stem) || length > MAX_SYMBOL_BYTES)
		return stem;

	/* Only templates carry a return type, and it would hide the name behind it. */
	struct demangling job = {
		.symbol = stem,
		.cxx_options = DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP,
		.name = g_string_new(NULL),
	};

	if (length <= SHORT_SYMBOL_BYTES)
		demangling_run(&job);
	else
		demangling_run_on_large_stack(&job, length);
	if (!job.succeeded)
		g_string_assign(job.name, stem);
	g_free(stem);
	return g_string_free(job.name, false);
}

char *symbol_name_of_template(const char *function)
{
	g_autoptr(GRegex) arguments = g_regex_new(
		"(?<!operator|operator<)(<(?:[^<>]++|(?1))*+>)|(?<!^|::|operator)\\(.*$",
		G_REGEX_RAW, 0, NULL);

	return g_regex_replace_literal(arguments, function, -1, 0, "", 0, NULL)
		       ?: g_strdup(function);
}

bool symbol_name_is_runtime(const char *function)
{
	static const char *const starts[] = {
		"std::",        "__gnu_cxx::",
		"__cxa_",       "__cxxabiv1::",
		"_Unwind_",     "__libc_",
		"__rust_",      "__rdl_",
		"alloc::",      "core::",
		"operator new", "operator delete",
		"__once_proxy", "execute_native_thread_routine",
	};

	/* Rust writes a method as `<Type>::name`. */
	function += *function == '<';
	for (size_t i = 0; i < G_N_ELEMENTS(starts); i++)
		if (g_str_has_prefix(function, starts[i]))
			return true;
	return !strcmp(function, "_start");
}
