#include "analyzer/report/runtime_part.h"

#include <string.h>

#include "analyzer/base/path.h"
#include "analyzer/report/system_code.h"

static const char *const library_names[] = {
	"libc.so",  "libstdc++.so", "libc++.so", "libc++abi.so", "libgcc_s.so", "libpthread.so",
	"libdl.so", "libresolv.so", "libnss_",   "libustack",    "liblttng-",   NULL,
};

/* All that these allocate is their own. */
static const char *const loader_names[] = {"ld-linux", "ld.so", "ld64.so", NULL};
static const char *const allocator_names[] = {"libjemalloc", "libtcmalloc", "libmimalloc",
					      "libtbbmalloc", NULL};

/*
 * The starts of the names, less leading underscores, of functions beneath which nothing is handed
 * to the caller. Without libc's debug symbols only the exported ones show.
 */
static const char *const keeping_functions[] = {
	/* Buffers of streams. */
	"IO_file_doallocate", "IO_wfile_doallocate", "IO_doallocbuf", "IO_wdoallocbuf",
	"std::ios_base::sync_with_stdio", "std::ios_base::Init::", "std::locale::_S_initialize",
	/* Locales, messages and character sets. */
	"setlocale", "nl_find_locale", "nl_load_locale", "textdomain", "bindtextdomain",
	"bind_textdomain_codeset", "set_binding_values", "dcgettext", "dcigettext", "dcngettext",
	"gconv_load_", "gconv_read_conf", "gconv_find_shlib", "wcsmbs_load_conv", "strerror",
	"strsignal",
	/* Time zones. */
	"tzset", "tz_convert", "tzfile_read", "localtime", "gmtime", "mktime", "timelocal", "ctime",
	/* Users, hosts and services. */
	"nss_", "getpw", "getgrnam", "getgrgid", "getgrent", "getspnam", "gethostby", "getservby",
	"getprotoby", "res_init", "res_vinit", "resolv_context_get", "resolv_conf_",
	/* Handlers, threads and the environment. */
	"cxa_atexit", "cxa_at_quick_exit", "cxa_thread_atexit", "cxa_get_globals", "on_exit",
	"register_atfork", "pthread_setspecific", "pthread_create", "setenv", "putenv",
	"add_to_environ", "dlerror", "dlopen", "dlsym", "dlvsym", "ttyname", "getmntent", NULL};

bool module_keeps_for_itself(const char *path)
{
	const char *name = path_base(path);

	return starts_with_any(name, library_names) || starts_with_any(name, loader_names) ||
	       starts_with_any(name, allocator_names);
}

static bool function_keeps(const char *name)
{
	name += strspn(name, "_");
	if (g_str_has_prefix(name, "GI_"))
		name += strlen("GI") + strspn(name + strlen("GI"), "_");
	return starts_with_any(name, keeping_functions);
}

enum runtime_part runtime_part_of(const struct frame *frame, const char *name)
{
	const char *module = frame->module ? path_base(frame->module) : "";

	if (starts_with_any(module, loader_names))
		return RUNTIME_LOADER;
	if (starts_with_any(module, allocator_names))
		return RUNTIME_ALLOCATOR;
	if (starts_with_any(module, library_names))
		return name && function_keeps(name) ? RUNTIME_KEEPER : RUNTIME_LIBRARY;
	if (frame->function && g_str_has_prefix(frame->function, "_GLOBAL__sub_I_eh_alloc"))
		return RUNTIME_STATIC_POOL;
	return RUNTIME_NONE;
}
