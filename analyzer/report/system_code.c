#include "analyzer/report/system_code.h"

#include <glib.h>
#include <string.h>

#include "analyzer/base/path.h"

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

bool starts_with_any(const char *text, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (g_str_has_prefix(text, *prefixes))
			return true;
	return false;
}

bool source_is_system(const char *file)
{
	for (const char *const *part = system_source_parts; *part; part++)
		if (strstr(file, *part))
			return true;
	/* A package's examples, such as ours, are programs that the user has built. */
	return starts_with_any(file, system_source_roots) &&
	       !g_str_has_prefix(file, "/usr/share/doc/");
}

bool module_is_runtime(const char *path)
{
	return starts_with_any(path_base(path), runtime_modules);
}

bool module_is_system(const char *path)
{
	return starts_with_any(path, system_module_roots) || module_is_runtime(path);
}
