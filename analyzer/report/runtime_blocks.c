#include "analyzer/report/runtime_blocks.h"

#include <string.h>

#include "analyzer/base/path.h"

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

static bool frame_is_in(const struct report_frame *frame, const char *const *modules)
{
	return frame->symbol.module && starts_with_any(path_base(frame->symbol.module), modules);
}

bool module_keeps_for_itself(const char *path)
{
	const char *name = path_base(path);

	return starts_with_any(name, library_names) || starts_with_any(name, loader_names) ||
	       starts_with_any(name, allocator_names);
}

static bool frame_keeps(const struct report_frame *frame)
{
	if (!frame->name)
		return false;

	const char *name = frame->name + strspn(frame->name, "_");

	if (g_str_has_prefix(name, "GI_"))
		name += strlen("GI") + strspn(name + strlen("GI"), "_");
	return starts_with_any(name, keeping_functions);
}

/* A library's constructor has nothing but the loader above it. */
static bool rest_is_loaders(struct frame_cursor cursor)
{
	const struct report_frame *frame;

	while ((frame = frame_cursor_next(&cursor)))
		if (!frame_is_in(frame, allocator_names) && !frame_is_in(frame, library_names))
			return frame_is_in(frame, loader_names);
	return false;
}

bool stack_is_runtimes_own(struct resolver *resolver, uint32_t stack)
{
	struct frame_cursor cursor = frame_cursor_at(resolver, stack);
	const struct report_frame *frame;

	while ((frame = frame_cursor_next(&cursor))) {
		if (frame_is_in(frame, loader_names))
			return true;
		/* Its strdup or its operator new may be at work for the program. */
		if (frame_is_in(frame, allocator_names))
			return rest_is_loaders(cursor);
		/* The emergency pool of a libstdc++ that is linked statically. */
		if (!frame_is_in(frame, library_names))
			return frame->symbol.function &&
			       g_str_has_prefix(frame->symbol.function, "_GLOBAL__sub_I_eh_alloc");
		if (frame_keeps(frame))
			return true;
	}
	return false;
}
