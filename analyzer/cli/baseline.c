/* ustack baseline */
#include "analyzer/base/output_file.h"
#include "analyzer/base/text_file.h"
#include "analyzer/cli/command.h"
#include "analyzer/cli/request.h"
#include "analyzer/compare/baseline_writer.h"
#include "analyzer/compare/evidence.h"
#include "analyzer/format/text.h"

static bool evidence_is_enough(const struct report *report)
{
	const struct evidence_needs needs = {
		.paths = true, .unfreed = true, .only_tests = report->tests.tests->len};
	struct warning_list gaps;

	warning_list_init(&gaps);
	evidence_examine(report, &needs, &gaps);
	request_print_other_warnings(report, &gaps);
	text_print_warnings(stderr, "ustack", &gaps);

	bool is_enough = !gaps.items->len;

	warning_list_deinit(&gaps);
	return is_enough;
}

static bool baseline_make(int argc, char **argv, GError **error)
{
	g_auto(Request) request = {0};
	g_autofree char *path = NULL;
	const GOptionEntry entries[] = {
		{"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, "Write to this file", "FILE"},
		{0},
	};
	const struct request_syntax syntax = {"TRACE...", baseline_command.summary, entries};

	if (!request_parse(&request, &syntax, argc, argv, error) || !output_file_check(path, error))
		return false;

	const struct report *report;
	g_autoptr(CallPaths) paths = call_paths_create();
	g_autoptr(Analysis) analysis = request_analyse_paths(
		&request, (const char *const *)request.paths, paths, &report, error);
	g_auto(OutputFile) output = {0};

	if (!analysis)
		return false;
	if (!evidence_is_enough(report))
		return text_refuse(error, "no baseline was written: this trace cannot support one");
	if (!output_file_open(&output, path, error))
		return false;
	baseline_write(output.stream, report, paths, &request.scope);
	return output_file_commit(&output, error);
}

static int baseline_run(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;

	return baseline_make(argc, argv, &error) ? EXIT_OK : command_fail(error);
}

const struct command baseline_command = {
	"baseline",
	"Write down what a good run allocates, for `ustack check`",
	baseline_run,
};
