#include "analyzer/cli/request.h"

#include <string.h>

#include "analyzer/base/text_file.h"
#include "analyzer/cli/options.h"

void request_deinit(struct request *request)
{
	input_options_deinit(&request->input);
	scope_deinit(&request->scope);
	g_strfreev(request->paths);
}

GOptionEntry request_scope_entry(struct request *request, enum scope_key key)
{
	return (GOptionEntry){
		.long_name = scope_settings[key].name,
		/* As file names, so that GLib passes their bytes on whatever the locale. */
		.arg = G_OPTION_ARG_FILENAME_ARRAY,
		.arg_data = &request->scope.values[key],
		.description = scope_settings[key].help,
		.arg_description = scope_settings[key].argument,
	};
}

bool request_parse(struct request *request, const struct request_syntax *syntax, int argc,
		   char **argv, GError **error)
{
	g_autoptr(GOptionContext) context = g_option_context_new(syntax->operands);
	GOptionEntry shared[SCOPE_KEY_COUNT + 2] = {
		[SCOPE_KEY_COUNT] = {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY,
				     &request->paths, NULL, NULL},
	};

	for (int key = 0; key < SCOPE_KEY_COUNT; key++)
		shared[key] = request_scope_entry(request, key);
	g_option_context_set_summary(context, syntax->summary);
	options_add(context, syntax->entries);
	options_add(context, shared);
	input_options_register(&request->input, context);
	if (!options_parse(context, &argc, &argv, error))
		return false;
	if (!request->paths)
		return text_refuse(error, "no trace given; usage: %s [OPTION]... %s",
				   g_get_prgname(), syntax->operands);
	return true;
}

struct analysis *request_analyse(struct request *request, struct analysis_options options,
				 const char *const *paths, const struct report **report,
				 GError **error)
{
	if (!scope_apply(&request->scope, &options, error))
		return NULL;

	struct symbolizer *symbolizer = input_symbolizer_create(&request->input, paths, error);

	if (!symbolizer)
		return NULL;

	g_autoptr(Analysis) analysis = analysis_create(&options, symbolizer);

	if (!input_read(analysis_reader(analysis), paths, error))
		return NULL;
	*report = analysis_finish(analysis);
	return g_steal_pointer(&analysis);
}

struct analysis *request_analyse_paths(struct request *request, const char *const *paths,
				       struct call_paths *call_paths, const struct report **report,
				       GError **error)
{
	const struct analysis_options options = {.group = call_paths_group,
						 .group_data = call_paths};
	struct analysis *analysis = request_analyse(request, options, paths, report, error);

	if (analysis)
		call_paths_fill(call_paths, *report);
	return analysis;
}

void request_print_other_warnings(const struct report *report, const struct warning_list *gaps)
{
	struct warning_list others;

	warning_list_init(&others);
	for (guint i = 0; i < report->warnings.items->len; i++) {
		const struct warning *warning = warning_list_at(&report->warnings, i);

		/* A test framework often has no lines. Where the tests lack them, that is a gap. */
		if (report->tests.tests->len && !strcmp(warning->kind, "no-debug-info"))
			continue;
		if (!warning_list_has(gaps, warning->kind))
			warning_list_add(&others, warning->kind, "%s", warning->message);
	}
	input_print_warnings(&others);
	warning_list_deinit(&others);
}
