/* ustack report */
#include <unistd.h>

#include "analyzer/base/quantity.h"
#include "analyzer/base/text_file.h"
#include "analyzer/cli/command.h"
#include "analyzer/cli/presentation.h"
#include "analyzer/cli/request.h"
#include "analyzer/report/moments.h"

static bool report_make(int argc, char **argv, GError **error)
{
	g_auto(Request) request = {0};
	g_auto(Presentation) presentation = {0};
	g_autofree char *slowest_text = NULL;
	g_auto(GStrv) times = NULL;
	gboolean source = FALSE;
	g_autofree char *formats = format_names();
	GOptionEntry entries[] = {
		[PRESENTATION_ENTRY_COUNT] = {"slowest", 0, 0, G_OPTION_ARG_FILENAME, &slowest_text,
					      "Compare the N longest windows with a typical one",
					      "N"},
		{"at", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &times,
		 "Show what was live this long after the trace's start, or at its 'end'", "TIME"},
		{"source", 0, 0, G_OPTION_ARG_NONE, &source,
		 "Put the source text around each frame into an HTML report", NULL},
		{0},
	};
	const struct request_syntax syntax = {"TRACE...", report_command.summary, entries};
	uint64_t slowest = 0;
	struct analysis_options options = {0};

	presentation_register(&presentation, formats, entries);
	if (!request_parse(&request, &syntax, argc, argv, error) ||
	    !presentation_check(&presentation, error) ||
	    !moments_parse(times, 1, &options.selection, error) ||
	    !quantity_parse_option("slowest", slowest_text, quantity_parse_count, &slowest, error))
		return false;

	const struct format *format = format_find(presentation.format ?: "text", error);

	if (!format)
		return false;
	if (format->is_binary && !presentation.path && isatty(STDOUT_FILENO))
		return text_refuse(error, "%s is not for a terminal: add -o FILE", format->name);
	options.selection.slowest = MIN(slowest, G_MAXINT);
	options.selection.keeps_activity = format->needs_activity;
	if (source && format != &format_html)
		return text_refuse(error, "--source is for --format html");
	presentation.options.source = source;

	const struct report *report;
	g_autoptr(Analysis) analysis = request_analyse(
		&request, options, (const char *const *)request.paths, &report, error);

	return analysis &&
	       format_deliver(format, report, &presentation.options, presentation.path, error);
}

static int report_run(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;

	return report_make(argc, argv, &error) ? EXIT_OK : command_fail(error);
}

const struct command report_command = {
	"report",
	"Show who allocated, who held the peak, and what was never freed",
	report_run,
};
