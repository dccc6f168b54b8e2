/* `ustack bundle`. */
#include "analyzer/cli/bundle.h"

#include "analyzer/base/spelling.h"
#include "analyzer/cli/command.h"
#include "analyzer/cli/options.h"
#include "analyzer/report/own_code.h"
#include "analyzer/symbols/kallsyms.h"

static void record_ignore(G_GNUC_UNUSED const struct record *record, G_GNUC_UNUSED void *data)
{
}

/* Returns the modules of @stacks. Resolving their locations shows what each one lacks. */
static GPtrArray *modules_resolve(const struct stack_table *stacks, struct symbolizer *symbolizer)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	GPtrArray *modules = g_ptr_array_new();

	for (uint32_t i = 0; i < stack_table_location_count(stacks); i++) {
		const struct location *location = stack_table_location(stacks, i);
		size_t count;

		if (!location->module)
			continue;
		symbolizer_resolve(symbolizer, location, &count);
		if (g_hash_table_add(seen, (void *)location->module))
			g_ptr_array_add(modules, (void *)location->module);
	}
	return modules;
}

/* Symbols that a trace already has were saved when it was made, and are the better ones. */
static bool kallsyms_keep(const char *source, const char *folder, struct bundle_totals *totals,
			  GError **error)
{
	g_autofree char *present = kallsyms_path_in(folder);
	g_autofree char *path = g_build_filename(folder, KALLSYMS_FILE_NAME, NULL);
	g_autofree char *content = NULL;
	size_t size;

	if (!source || present)
		return true;
	if (!g_file_get_contents(source, &content, &size, error) ||
	    !g_file_set_contents(path, content, size, error))
		return false;
	totals->files++;
	totals->bytes += size;
	return true;
}

/* Returns false if a file that was traced is lost, as against one that never had names. */
static bool problems_print(const GPtrArray *modules, struct symbolizer *symbolizer)
{
	static const char *const losses[] = {"missing-file", "build-id-mismatch", "file-changed",
					     NULL};
	struct warning_list warnings;
	bool is_whole = true;

	warning_list_init(&warnings);
	for (guint i = 0; i < modules->len; i++) {
		const struct module_problem *problem =
			symbolizer_problem(symbolizer, modules->pdata[i]);

		if (!problem || (g_str_equal(problem->kind, "no-debug-info") &&
				 module_is_system(problem->module->path)))
			continue;
		warning_list_add(&warnings, problem->kind, "%s\n%s", problem->headline,
				 problem->details);
		is_whole &= !g_strv_contains(losses, problem->kind);
	}
	input_print_warnings(&warnings);
	warning_list_deinit(&warnings);
	return is_whole;
}

bool bundle_trace(const struct input_options *options, const char *folder, GError **error)
{
	const char *const paths[] = {folder, NULL};
	g_autoptr(Reader) reader =
		reader_create(&(struct reader_options){.handler = record_ignore});
	g_autoptr(Symbolizer) symbolizer = input_symbolizer_create(options, paths, error);
	struct bundle_totals totals = {0};

	if (!symbolizer || !input_read(reader, paths, error))
		return false;

	g_autoptr(GPtrArray) modules = modules_resolve(reader_stacks(reader), symbolizer);

	for (guint i = 0; i < modules->len; i++) {
		const struct module *module = modules->pdata[i];

		if (!(module->kind == MODULE_KERNEL
			      ? kallsyms_keep(options->kallsyms, folder, &totals, error)
			      : symbolizer_bundle(symbolizer, module, folder, &totals, error)))
			return false;
	}

	bool is_whole = problems_print(modules, symbolizer);

	if (totals.files)
		command_complain("copied %s (%s) into %s", COUNT_OF(totals.files, "file"),
				 SIZE(totals.bytes), folder);
	else if (is_whole)
		command_complain("%s needs no more files", folder);
	if (!is_whole)
		g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT,
			    "%s is not self-contained: some traced files were not found", folder);
	return is_whole;
}

static int bundle_run(int argc, char **argv)
{
	g_auto(InputOptions) input = {0};
	g_auto(GStrv) folders = NULL;
	const GOptionEntry entries[] = {
		{G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &folders, NULL, "TRACE..."},
		{0},
	};
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	g_autoptr(GError) error = NULL;
	int status = EXIT_OK;

	g_option_context_set_summary(
		context,
		"Copies the binaries and debug data that name a trace's frames into\n"
		"TRACE/debug, so that it reads the same after a rebuild or on another machine.");
	options_add(context, entries);
	input_options_register(&input, context);
	if (!options_parse(context, &argc, &argv, &error))
		return command_fail(error);
	if (!folders) {
		command_complain("no trace was given; try `ustack bundle TRACE`");
		return EXIT_BAD_INPUT;
	}
	for (char **folder = folders; *folder; folder++) {
		if (!bundle_trace(&input, *folder, &error))
			status = command_fail(error);
		g_clear_error(&error);
	}
	return status;
}

const struct command bundle_command = {
	"bundle",
	"Copy the files that name a trace's frames into it",
	bundle_run,
};
