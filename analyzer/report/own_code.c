#include "analyzer/report/own_code.h"

#include <fnmatch.h>
#include <string.h>

#include "analyzer/base/path.h"
#include "analyzer/report/interpreters.h"
#include "analyzer/symbols/symbol_name.h"

void own_code_init(struct own_code *rules, const char *const *own, const char *const *not_own,
		   struct dependencies *dependencies)
{
	pattern_list_init(&rules->own, own);
	pattern_list_init(&rules->not_own, not_own);
	rules->dependencies = dependencies;
}

void own_code_deinit(struct own_code *rules)
{
	pattern_list_deinit(&rules->own);
	pattern_list_deinit(&rules->not_own);
	g_clear_pointer(&rules->dependencies, dependencies_destroy);
}

bool path_matches(const char *pattern, const void *path)
{
	while (g_str_has_prefix(pattern, "./"))
		pattern += 2;

	g_autofree char *glob = g_strdup(pattern);
	size_t length = strlen(glob);

	while (length > 1 && glob[length - 1] == '/')
		glob[--length] = '\0';

	const char *base = path_base(path);

	if (length && g_str_has_prefix(base, glob) && base[length] == '.' && strstr(base, ".so"))
		return true;
	for (const char *at = path; at; at = strchr(at, '/') ? strchr(at, '/') + 1 : NULL)
		if (!strcmp(glob, at) || !fnmatch(glob, at, FNM_LEADING_DIR))
			return true;
	return false;
}

/* Wherever it was copied to. In Rust, the user's traits on `std` types have such names too. */
static bool frame_is_standard_library(const struct frame *frame, const char *name)
{
	if (g_str_has_suffix(frame->file, ".rs"))
		return strstr(frame->file, "library/std/src/") ||
		       strstr(frame->file, "library/core/src/") ||
		       strstr(frame->file, "library/alloc/src/");
	return name && (g_str_has_prefix(name, "std::") || g_str_has_prefix(name, "__gnu_cxx::"));
}

static bool frame_is_runtime(const struct own_code *rules, const struct frame *frame,
			     const char *name)
{
	if (!frame->module || frame->is_start_up || module_is_runtime(frame->module))
		return true;
	if (frame->is_generated)
		return !rules->dependencies || interpreter_owns_frame(frame, name);
	/* A trace that the filter wrote may have only the last part of each path. */
	if (frame->file && strchr(frame->file, '/'))
		return source_is_system(frame->file) ||
		       (rules->dependencies && frame_is_standard_library(frame, name));
	return name && symbol_name_is_runtime(name);
}

static bool frame_is_own_by_default(struct own_code *rules, const struct frame *frame)
{
	if (!frame->is_generated && module_is_system(frame->module))
		return false;
	return !rules->dependencies || !(interpreter_of_module(frame->module) ||
					 dependencies_hold(rules->dependencies, frame));
}

static bool list_has_path(struct pattern_list *list, const char *path)
{
	return path && pattern_list_match(list, path_matches, path);
}

enum frame_rank own_code_rank(struct own_code *rules, const struct frame *frame, const char *name)
{
	/* Every list is asked, so that it learns which of its patterns match something. */
	bool is_own_file = list_has_path(&rules->own, frame->file);
	bool is_other_file = list_has_path(&rules->not_own, frame->file);
	bool is_other_module = list_has_path(&rules->not_own, frame->module);
	bool may_be_own = !is_other_file && !is_other_module;

	if (is_own_file && may_be_own)
		return RANK_OWN;
	if (frame_is_runtime(rules, frame, name))
		return RANK_RUNTIME;
	if ((rules->own.count ? list_has_path(&rules->own, frame->module)
			      : frame_is_own_by_default(rules, frame)) &&
	    may_be_own)
		return RANK_OWN;
	return name ? RANK_LIBRARY : RANK_NAMELESS;
}
