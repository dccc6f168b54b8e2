#include "analyzer/report/test_code.h"

#include <string.h>

#include "analyzer/base/path.h"

struct framework {
	const char *scope;
	/** How the names of its files and libraries start, after any `lib`, in lower case. */
	const char *files[3];
};

static const struct framework frameworks[] = {
	{"testing::", {"gtest", "gmock"}},
	{"Catch::", {"catch"}},
	{"doctest::", {"doctest"}},
};

/* Everything beneath these runs once. */
static const char *const once_functions[] = {
	"pthread_once",
	"__pthread_once",
	"___pthread_once",
	"__pthread_once_slow",
	"__gthread_once",
	"call_once",
	"__call_once",
	"std::call_once",
	"std::__call_once",
	"g_once_impl",
	NULL,
};

/* What these allocate the C library keeps, and only the first caller pays for. */
static const char *const caching_functions[] = {
	"_IO_file_doallocate",
	"_IO_wfile_doallocate",
	"__cxa_atexit",
	"__internal_atexit",
	"__cxa_thread_atexit",
	"__cxa_thread_atexit_impl",
	"__add_to_environ",
	"setenv",
	"putenv",
	"newlocale",
	"__newlocale",
	"setlocale",
	"tzset",
	"__tzset",
	"__tz_convert",
	NULL,
};

static bool file_is_of(const struct framework *framework, const char *name)
{
	for (const char *const *start = framework->files; *start; start++)
		if (!g_ascii_strncasecmp(name, *start, strlen(*start)))
			return true;
	return false;
}

/* A copy of the framework may be anywhere in the tree, and tests may be in its namespace. */
bool test_code_is_framework(const struct report_frame *frame)
{
	const char *file = frame->symbol.file;
	const char *module = path_base(frame->symbol.module ?: "");

	for (size_t i = 0; i < G_N_ELEMENTS(frameworks); i++) {
		const struct framework *framework = &frameworks[i];

		if (frame->name ? g_str_has_prefix(frame->name, framework->scope) &&
					  (!file || frame->rank != RANK_OWN ||
					   file_is_of(framework, path_base(file)))
				: g_str_has_prefix(module, "lib") &&
					  file_is_of(framework, module + strlen("lib")))
			return true;
	}
	return false;
}

static bool frame_is_among(const struct report_frame *frame, const char *const *functions)
{
	return frame->name && g_strv_contains(functions, frame->name);
}

/* The loader allocates for a library, a thread's stack or its locals, and reuses that. */
static bool frame_is_loader(const struct report_frame *frame)
{
	return frame->symbol.module &&
	       g_str_has_prefix(path_base(frame->symbol.module), "ld-linux");
}

/* Whether the allocation is made by the framework or the runtime, rather than by what they call. */
static bool stack_is_overhead(struct frame_cursor cursor)
{
	for (const struct report_frame *frame; (frame = frame_cursor_next(&cursor));) {
		if (test_code_is_framework(frame) || frame_is_loader(frame) ||
		    frame_is_among(frame, caching_functions))
			return true;
		if (frame->rank != RANK_RUNTIME)
			break;
	}
	return false;
}

/* libstdc++ runs the whole task of a std::async or a std::packaged_task beneath a call_once. */
static bool stack_runs_once(struct frame_cursor cursor)
{
	bool is_task = false;

	for (const struct report_frame *frame; (frame = frame_cursor_next(&cursor));) {
		if (frame_is_among(frame, once_functions)) {
			if (!is_task)
				return true;
		} else if (frame->name && g_str_has_suffix(frame->name, "::_M_do_set")) {
			is_task = true;
		} else if (frame->rank != RANK_RUNTIME) {
			is_task = false;
		}
	}
	return false;
}

bool test_code_owns(struct resolver *resolver, uint32_t stack)
{
	struct frame_cursor cursor = frame_cursor_at(resolver, stack);

	return !stack_is_overhead(cursor) && !stack_runs_once(cursor);
}
