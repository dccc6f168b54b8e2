/* Drives the symbolizer from the command line, so that tests can compare it with other tools. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "analyzer/symbols/function_search.h"
#include "analyzer/symbols/kallsyms.h"
#include "analyzer/symbols/symbolizer.h"

static char **debug_dirs, **trace_dirs;
static char *sysroot, *kallsyms_path, *build_id, *debug_link;
static gint64 file_bytes, file_mtime_ns, debug_link_crc;
static gboolean debuginfod, from_first_load;
static int timeout_s;

static const GOptionEntry entries[] = {
	{"debug-dir", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &debug_dirs, NULL, NULL},
	{"trace", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &trace_dirs, NULL, NULL},
	{"sysroot", 0, 0, G_OPTION_ARG_FILENAME, &sysroot, NULL, NULL},
	{"kallsyms", 0, 0, G_OPTION_ARG_FILENAME, &kallsyms_path, NULL, NULL},
	{"debuginfod", 0, 0, G_OPTION_ARG_NONE, &debuginfod, NULL, NULL},
	{"timeout", 0, 0, G_OPTION_ARG_INT, &timeout_s, NULL, NULL},
	{"build-id", 0, 0, G_OPTION_ARG_FILENAME, &build_id, NULL, NULL},
	{"debug-link", 0, 0, G_OPTION_ARG_FILENAME, &debug_link, NULL, NULL},
	{"crc", 0, 0, G_OPTION_ARG_INT64, &debug_link_crc, NULL, NULL},
	{"bytes", 0, 0, G_OPTION_ARG_INT64, &file_bytes, NULL, NULL},
	{"mtime", 0, 0, G_OPTION_ARG_INT64, &file_mtime_ns, NULL, NULL},
	{"from-first-load", 0, 0, G_OPTION_ARG_NONE, &from_first_load, NULL, NULL},
	{0},
};

static GArray *addresses_read(void)
{
	GArray *addresses = g_array_new(false, false, sizeof(uint64_t));
	char line[64];

	while (fgets(line, sizeof(line), stdin)) {
		uint64_t address = g_ascii_strtoull(line, NULL, 16);

		g_array_append_val(addresses, address);
	}
	return addresses;
}

static void frames_print(struct symbolizer *symbolizer, const struct location *location)
{
	size_t count;
	const struct frame *frames = symbolizer_resolve(symbolizer, location, &count);

	for (const struct frame *frame = frames; frame < frames + count; frame++) {
		const char *function = frame->function ? frame->function : "??";

		g_assert_true(frame->inlined == (frame < frames + count - 1));
		if (frame->is_kernel)
			printf("%s+0x%" PRIx64 " %s\n", function, frame->function_offset,
			       frame->module);
		else
			printf("%" PRIx64 "\t%s\t%s:%" PRIu32 "\n", frame->address, function,
			       frame->file ? frame->file : "??", frame->line);
	}
}

/* Standard input has a return address a line. For the kernel they are one stack. */
static void resolve(struct symbolizer *symbolizer, const struct module *module)
{
	g_autoptr(GArray) addresses = addresses_read();
	struct location *locations = g_new0(struct location, addresses->len + 1);
	struct kernel_span span = {.count = addresses->len};

	for (guint i = 0; i < addresses->len; i++)
		locations[i] = (struct location){.module = module,
						 .address = g_array_index(addresses, uint64_t, i)};
	if (module->kind == MODULE_KERNEL)
		span = symbolizer_kernel_span(symbolizer, locations, addresses->len);
	for (size_t i = 0; i < span.count; i++)
		frames_print(symbolizer, &locations[span.first + i]);
	g_free(locations);
	if (span.is_cut)
		puts("cut");

	const struct module_problem *problem = symbolizer_problem(symbolizer, module);

	if (problem)
		fprintf(stderr, "%s: %s\n%s\n", problem->kind, problem->headline, problem->details);
}

static bool name_print(const char *function, G_GNUC_UNUSED void *data)
{
	return puts(function) >= 0;
}

static void find(const struct symbolizer_options *options, const char *path, const char *name,
		 GError **error)
{
	g_autoptr(FunctionSearch) search = function_search_run(options, path, name, error);

	if (!search)
		return;
	if (search->outcome != FUNCTION_FOUND) {
		puts(search->message);
		return;
	}
	printf("%s, %u inlined\n", search->function, search->inlined_calls);
	for (guint i = 0; i < search->entries->len; i++) {
		const struct function_entry *entry =
			&g_array_index(search->entries, struct function_entry, i);

		printf("%" PRIx64 "%s%s\n", entry->address, entry->is_clone ? " clone" : "",
		       entry->is_loop_head ? " loop" : "");
	}
}

static void save(const char *path, GError **error)
{
	g_autoptr(GArray) addresses = addresses_read();
	g_autoptr(Kallsyms) kallsyms = kallsyms_load(kallsyms_path, error);

	if (kallsyms)
		kallsyms_save(kallsyms, (const uint64_t *)(void *)addresses->data, addresses->len,
			      path, error);
}

/* resolve FILE | resolve [kernel] | functions FILE | find FILE NAME | save OUTPUT */
static void run(char **words, GError **error)
{
	const struct symbolizer_options options = {
		(const char *const *)debug_dirs, sysroot,    kallsyms_path,
		(const char *const *)trace_dirs, debuginfod, timeout_s,
	};
	const struct module module = {
		.kind = !strcmp(words[1], "[kernel]") ? MODULE_KERNEL
			: from_first_load             ? MODULE_FILE_FROM_FIRST_LOAD
						      : MODULE_FILE,
		.path = words[1],
		.build_id = build_id,
		.debug_link = debug_link,
		.debug_link_crc = debug_link_crc,
		.file_bytes = file_bytes,
		.file_mtime_ns = file_mtime_ns,
	};
	g_autoptr(Symbolizer) symbolizer = symbolizer_create(&options, error);

	if (!symbolizer)
		return;
	if (!strcmp(words[0], "resolve"))
		resolve(symbolizer, &module);
	else if (!strcmp(words[0], "functions"))
		symbolizer_visit_functions(symbolizer, &module, name_print, NULL);
	else if (!strcmp(words[0], "find"))
		find(&options, words[1], words[2], error);
	else
		save(words[1], error);
}

int main(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	g_autoptr(GError) error = NULL;

	g_option_context_add_main_entries(context, entries, NULL);
	if (g_option_context_parse(context, &argc, &argv, &error)) {
		g_assert_cmpint(argc, >=, 3);
		run(argv + 1, &error);
	}
	if (error)
		fprintf(stderr, "%s\n", error->message);
	return error ? 2 : 0;
}
