#include "analyzer/symbols/diagnosis.h"

#include <string.h>

#define MAX_ATTEMPTS_SHOWN 6
#define NO_INLINED_CALLS ", so inlined calls are not shown"

/* Where Debian's debug package is not simply named after the library's own package. */
static const char *const debug_packages[][2] = {
	{"libc.so", "libc6-dbg"},   {"libm.so", "libc6-dbg"},      {"ld-linux", "libc6-dbg"},
	{"python3", "python3-dbg"}, {"libpython3", "python3-dbg"},
};

static bool is_packaged(const char *path)
{
	return (g_str_has_prefix(path, "/usr/") && !g_str_has_prefix(path, "/usr/local/")) ||
	       g_str_has_prefix(path, "/lib") || g_str_has_prefix(path, "/bin/") ||
	       g_str_has_prefix(path, "/sbin/");
}

static void package_advice_append(GString *out, const struct module_image *image)
{
	g_autofree char *name = g_path_get_basename(image->module->path);
	const char *package = "its package's -dbgsym";

	for (size_t i = 0; i < G_N_ELEMENTS(debug_packages); i++) {
		if (g_str_has_prefix(name, debug_packages[i][0]))
			package = debug_packages[i][1];
	}
	g_string_append_printf(
		out, "install its debug package (on Debian, %s), or pass %s", package,
		file_search_has_server(image->search) ? "--debug-dir DIR"
						      : "--debug-dir DIR or --debuginfod");
}

static void debug_advice_append(GString *out, const struct module_image *image)
{
	if (image->module->path[0] == '[')
		g_string_append(out,
				"pass --debug-dir DIR with the traced kernel's vDSO debug file");
	else if (is_packaged(image->module->path))
		package_advice_append(out, image);
	else
		g_string_append(out,
				"build it with -g and do not strip it, or pass --debug-dir DIR "
				"with its debug file");
}

const char *diagnosis_kind_of(enum binary_state state)
{
	static const char *const kinds[] = {
		[BINARY_MISSING] = "missing-file",
		[BINARY_OTHER_BUILD] = "build-id-mismatch",
		[BINARY_CHANGED] = "file-changed",
	};

	return kinds[state];
}

static const char *binary_diagnose(const struct module_image *image, GString *cause,
				   GString *advice)
{
	enum binary_state state = image->log.binary_state;

	g_string_printf(cause, "%s, so its frames have no names: %s",
			state == BINARY_MISSING ? "cannot be read"
						: "is not the file that was traced",
			image->log.binary_cause);
	if (image->module->path[0] == '[') {
		debug_advice_append(advice, image);
		return "no-symbols";
	}
	if (image->module->build_id)
		g_string_printf(advice,
				"pass --debug-dir DIR with a binary or debug file of build ID %s",
				image->module->build_id);
	else
		g_string_assign(advice,
				"pass --debug-dir DIR with a copy that kept its time (cp -p)");
	g_string_append(advice,
			", or --sysroot DIR with the traced machine's files\n"
			"`ustack record --bundle` and `ustack bundle` keep them with a trace");
	return diagnosis_kind_of(state);
}

static const char *dwarf_diagnose(const struct module_image *image, GString *cause, GString *advice)
{
	const char *function = image->function_without_line;

	if (image->lacks_supplement) {
		g_string_assign(cause,
				"lacks the file that dwz moved its debug data to" NO_INLINED_CALLS);
		g_string_assign(advice, "pass --debug-dir DIR with that file");
	} else if (image->lacks_split_units) {
		g_string_assign(cause, "lacks split debug data" NO_INLINED_CALLS);
		g_string_assign(advice,
				"pass --debug-dir DIR with that build's .dwo or .dwp files");
	} else if (!function) {
		return NULL;
	} else if (image->dwarf) {
		g_string_printf(cause, "has no source lines for some functions, such as %s",
				function);
		g_string_assign(advice, "build all of it with -g, static libraries too");
	} else {
		g_string_printf(cause, "has %s debug data, so its frames have no source lines",
				image->has_damaged_dwarf ? "damaged" : "no");
		debug_advice_append(advice, image);
	}
	return "no-debug-info";
}

static const char *image_diagnose(const struct module_image *image, GString *cause, GString *advice)
{
	if (!image->has_unnamed_frames)
		return dwarf_diagnose(image, cause, advice);
	if (!image->binary && !image->debug_file)
		return binary_diagnose(image, cause, advice);
	if (image->debug_file || elf_file_section(image->binary, ".symtab")) {
		g_string_assign(cause,
				"has code that no symbol covers, so some frames have no name");
		g_string_assign(advice, "keep local symbols when linking and stripping, and give "
					"assembly routines a .size");
	} else {
		g_string_assign(cause, "is stripped, so some of its frames have no name");
		debug_advice_append(advice, image);
	}
	return "no-symbols";
}

bool diagnosis_make(const struct module_image *image, struct module_problem *problem)
{
	g_autoptr(GString) cause = g_string_new(NULL);
	g_autoptr(GString) advice = g_string_new(NULL);
	const char *kind = image_diagnose(image, cause, advice);

	if (!kind)
		return false;

	g_autofree char *headline = g_strconcat(image->module->path, " ", cause->str, NULL);
	g_autoptr(GString) details = g_string_new(NULL);
	const GPtrArray *attempts = image->log.attempts;

	for (guint i = 0; i < MIN(attempts->len, MAX_ATTEMPTS_SHOWN); i++)
		g_string_append_printf(details, "tried %s\n", (const char *)attempts->pdata[i]);
	if (attempts->len > MAX_ATTEMPTS_SHOWN)
		g_string_append_printf(details, "and %u more\n",
				       attempts->len - MAX_ATTEMPTS_SHOWN);
	g_string_append(details, advice->str);
	*problem = (struct module_problem){
		.module = image->module,
		.kind = kind,
		.headline = g_string_chunk_insert_const(image->strings, headline),
		.details = g_string_chunk_insert_const(image->strings, details->str),
	};
	return true;
}

bool diagnosis_shows_in(const struct module_problem *problem, const struct frame *frame)
{
	if (strcmp(problem->kind, "no-debug-info") != 0)
		return !frame->function;
	if (g_str_has_suffix(problem->headline, NO_INLINED_CALLS))
		return true;
	/* These two have no lines in any program. */
	return !frame->file && g_strcmp0(frame->function, "_start") &&
	       g_strcmp0(frame->function, SIGNAL_FRAME_NAME);
}
