#include "analyzer/report/own_code.h"

#include <fnmatch.h>
#include <string.h>

#include "analyzer/base/path.h"
#include "analyzer/symbols/symbol_name.h"

static const char *const system_module_roots[] = {
	"/usr/lib", "/lib/",  "/lib32/",   "/lib64/",  "/usr/bin/", "/usr/sbin/",
	"/bin/",    "/sbin/", "/opt/ros/", "/opt/rh/", "[",         NULL,
};

static const char *const system_source_roots[] = {
	"/usr/lib", "/usr/share/", "/usr/local/include/", "/opt/ros/",
	"/opt/rh/", "/rustc/",     "/usr/src/rustc-",     NULL,
};

/* These also stand inside a sysroot, a cross toolchain or a package manager's cache. */
static const char *const system_source_parts[] = {
	"/usr/include/",     "/include/c++/", "/lib/gcc/",         "/lib/clang/",
	"/libstdc++-v3/",    "/libgcc/",      "/.cargo/registry/", "/.cargo/git/",
	"/.rustup/",         "/rust/deps/",   "/.conan/",          "/.conan2/",
	"/vcpkg_installed/", "/sysdeps/",     "/ustack/ustack.h",  NULL,
};

static const char *const runtime_modules[] = {
	"libc.so",       "libstdc++.so", "libc++.so", "libc++abi.so", "libgcc_s.so", "ld-linux",
	"libpthread.so", "libdl.so",     "libm.so",   "libstd-",      "libustack",   NULL,
};

static bool starts_with_any(const char *text, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (g_str_has_prefix(text, *prefixes))
			return true;
	return false;
}

static bool source_is_system(const char *file)
{
	for (const char *const *part = system_source_parts; *part; part++)
		if (strstr(file, *part))
			return true;
	return starts_with_any(file, system_source_roots);
}

bool module_is_system(const char *path)
{
	return starts_with_any(path, system_module_roots) ||
	       starts_with_any(path_base(path), runtime_modules);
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

static bool frame_is_runtime(const struct frame *frame, const char *name)
{
	if (!frame->module || frame->is_start_up ||
	    starts_with_any(path_base(frame->module), runtime_modules))
		return true;
	/* A trace that the filter wrote may have only the last part of each path. */
	if (frame->file && strchr(frame->file, '/'))
		return source_is_system(frame->file);
	return name && symbol_name_is_runtime(name);
}

enum frame_rank own_code_rank(struct pattern_list *own, const struct frame *frame, const char *name)
{
	if (frame->file && pattern_list_match(own, path_matches, frame->file))
		return RANK_OWN;
	if (frame_is_runtime(frame, name))
		return RANK_RUNTIME;
	if (own->count ? pattern_list_match(own, path_matches, frame->module)
		       : !module_is_system(frame->module))
		return RANK_OWN;
	return name ? RANK_LIBRARY : RANK_NAMELESS;
}
