/* ustack diff */
#include "analyzer/compare/diff.h"

#include "analyzer/base/output_file.h"
#include "analyzer/base/text_file.h"
#include "analyzer/cli/command.h"
#include "analyzer/cli/presentation.h"
#include "analyzer/cli/request.h"

static struct analysis *side_analyse(struct request *request, const char *path,
				     struct call_paths *paths, struct diff_side *side,
				     GError **error)
{
	const char *const traces[] = {path, NULL};

	side->paths = paths;
	return request_analyse_paths(request, traces, paths, &side->report, error);
}

static bool diff_make(int argc, char **argv, GError **error)
{
	g_auto(Request) request = {0};
	g_auto(Presentation) presentation = {0};
	GOptionEntry entries[PRESENTATION_ENTRY_COUNT + 1] = {0};
	const struct request_syntax syntax = {"BEFORE AFTER", diff_command.summary, entries};

	presentation_register(&presentation, "text, json, html", entries);
	if (!request_parse(&request, &syntax, argc, argv, error) ||
	    !presentation_check(&presentation, error))
		return false;
	if (g_strv_length(request.paths) != 2)
		return text_refuse(error, "diff takes two traces: BEFORE AFTER");

	const struct diff_format *format = diff_format_find(presentation.format ?: "text", error);
	g_autoptr(CallPaths) paths_before = call_paths_create();
	g_autoptr(CallPaths) paths_after = call_paths_create();
	struct diff_side before;
	struct diff_side after;
	g_autoptr(Analysis) first =
		format ? side_analyse(&request, request.paths[0], paths_before, &before, error)
		       : NULL;
	g_autoptr(Analysis) second =
		first ? side_analyse(&request, request.paths[1], paths_after, &after, error) : NULL;
	g_auto(OutputFile) output = {0};

	if (!second || !output_file_open(&output, presentation.path, error))
		return false;
	format->write(&before, &after, &presentation.options, output.stream);
	return output_file_commit(&output, error);
}

static int diff_run(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;

	return diff_make(argc, argv, &error) ? EXIT_OK : command_fail(error);
}

const struct command diff_command = {
	"diff",
	"Show which call paths allocate more or less in one trace than in another",
	diff_run,
};
