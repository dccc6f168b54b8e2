/* ustack diff */
#include "analyzer/compare/diff.h"

#include "analyzer/base/output_file.h"
#include "analyzer/base/text_file.h"
#include "analyzer/cli/command.h"
#include "analyzer/cli/presentation.h"
#include "analyzer/cli/request.h"
#include "analyzer/compare/moment_diff.h"
#include "analyzer/report/moments.h"

static struct analysis *side_analyse(struct request *request, const char *path,
				     struct call_paths *paths, struct diff_side *side,
				     GError **error)
{
	const char *const traces[] = {path, NULL};

	side->paths = paths;
	return request_analyse_paths(request, traces, paths, &side->report, error);
}

static bool moments_compare(struct request *request, const struct presentation *presentation,
			    char *const *times, GError **error)
{
	struct analysis_options options = {0};
	moment_diff_writer writer = moment_diff_format_find(presentation->format ?: "text", error);

	if (!writer || !moments_parse(times, 2, &options.selection, error))
		return false;
	if (presentation->options.has_measure && presentation->options.measure != MEASURE_LIVE)
		return text_refuse(error, "a diff with --at ranks by live memory: leave out --by");

	const struct report *report;
	g_autoptr(Analysis) analysis = request_analyse(
		request, options, (const char *const *)request->paths, &report, error);
	g_auto(OutputFile) output = {0};

	if (!analysis || !moments_check(report, error) ||
	    !output_file_open(&output, presentation->path, error))
		return false;
	writer(report, &presentation->options, output.stream);
	return output_file_commit(&output, error);
}

static bool diff_make(int argc, char **argv, GError **error)
{
	g_auto(Request) request = {0};
	g_auto(Presentation) presentation = {0};
	g_auto(GStrv) times = NULL;
	GOptionEntry entries[] = {
		[PRESENTATION_ENTRY_COUNT] =
			{"at", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &times,
			 "Twice: compare what one trace held at these two times", "TIME"},
		{0},
	};
	const struct request_syntax syntax = {"BEFORE AFTER", diff_command.summary, entries};

	presentation_register(&presentation, "text, json, html", entries);
	if (!request_parse(&request, &syntax, argc, argv, error) ||
	    !presentation_check(&presentation, error))
		return false;
	if (times)
		return moments_compare(&request, &presentation, times, error);
	if (g_strv_length(request.paths) != 2)
		return text_refuse(error,
				   "diff takes two traces: BEFORE AFTER, or one with --at twice");
	if (presentation.options.measure >= MEASURE_COUNT &&
	    presentation.options.measure != MEASURE_LEAKED)
		return text_refuse(error, "a diff of two traces cannot rank by %s",
				   presentation.measure);
	if (presentation.options.measure == MEASURE_LEAKED &&
	    !g_strcmp0(presentation.format, "html"))
		return text_refuse(
			error, "a diff in HTML cannot rank by leaked: use --format text or json");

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
