/* ustack check */
#include <string.h>

#include "analyzer/base/output_file.h"
#include "analyzer/base/quantity.h"
#include "analyzer/base/text_file.h"
#include "analyzer/cli/command.h"
#include "analyzer/cli/request.h"
#include "analyzer/compare/comparison.h"
#include "analyzer/compare/gate.h"
#include "analyzer/compare/verdict_format.h"

#define FORMAT_NAMES "text, github, markdown"
/* The options other than the limits. */
#define PLAIN_OPTION_COUNT 6

static const struct {
	const char *name;
	verdict_writer write;
} formats[] = {
	{"text", verdict_write_text},
	{"github", verdict_write_github},
	{"markdown", verdict_write_markdown},
};

/* An option whose argument is a number of the gate's. */
struct limit {
	const char *name;
	const char *argument;
	const char *help;
	quantity_parser parse;
	size_t offset;
};

static const struct limit limits[] = {
	{"tolerance-allocations", "N",
	 "Allow each test or path this many allocations more, besides", quantity_parse_count,
	 offsetof(struct gate, tolerance_allocations)},
	{"tolerance-bytes", "SIZE", "Allow each test, path or total this many bytes more, besides",
	 quantity_parse_size, offsetof(struct gate, tolerance_bytes)},
	{"max-peak", "SIZE", "Fail if the peak is higher", quantity_parse_size,
	 offsetof(struct gate, max_peak_bytes)},
	{"max-unfreed", "SIZE", "Fail if more is left unfreed", quantity_parse_size,
	 offsetof(struct gate, max_unfreed_bytes)},
	{"max-leaked", "SIZE", "Fail if more is leaked; needs `ustack record --leaks`",
	 quantity_parse_size, offsetof(struct gate, max_leaked_bytes)},
	{"max-allocations", "N", "Fail if there are more allocations", quantity_parse_count,
	 offsetof(struct gate, max_allocations)},
};

struct check {
	struct request request;
	char *baseline_path;
	char *tolerance;
	char *limits[G_N_ELEMENTS(limits)];
	char **forbidden;
	char *format;
	char *junit_path;
	char *markdown_path;

	verdict_writer write;
	struct gate gate;
	struct baseline *baseline;
	struct warning_list gaps;
	struct outcomes outcomes;
};

static void check_deinit(struct check *check)
{
	request_deinit(&check->request);
	g_free(check->baseline_path);
	g_free(check->tolerance);
	for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
		g_free(check->limits[i]);
	g_strfreev(check->forbidden);
	g_free(check->format);
	g_free(check->junit_path);
	g_free(check->markdown_path);
	g_clear_pointer(&check->baseline, baseline_destroy);
	warning_list_deinit(&check->gaps);
	outcomes_deinit(&check->outcomes);
}

/* A bare number could be a share or a percentage, so only 0 may be one. */
static bool tolerance_parse(const char *text, double *share, GError **error)
{
	if (!g_regex_match_simple("^ *(0|[0-9]*\\.?[0-9]+ *%) *$", text, G_REGEX_RAW, 0))
		return text_refuse(error,
				   "--tolerance: '%s' is not a percentage such as 5%%; for an "
				   "absolute one use --tolerance-allocations or --tolerance-bytes",
				   text);
	*share = g_ascii_strtod(text, NULL) / 100;
	return true;
}

static bool options_parse(struct check *check, int argc, char **argv, GError **error)
{
	GOptionEntry entries[PLAIN_OPTION_COUNT + G_N_ELEMENTS(limits) + 1] = {
		{"baseline", 0, 0, G_OPTION_ARG_FILENAME, &check->baseline_path,
		 "Compare with this file, under the settings that it was made with", "FILE"},
		{"forbid", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &check->forbidden,
		 "Fail if anything beneath this function allocates", "FUNC"},
		{"format", 'f', 0, G_OPTION_ARG_FILENAME, &check->format, FORMAT_NAMES, "FORMAT"},
		{"junit", 0, 0, G_OPTION_ARG_FILENAME, &check->junit_path,
		 "Also write the results as JUnit XML", "FILE"},
		{"markdown", 0, 0, G_OPTION_ARG_FILENAME, &check->markdown_path,
		 "Also write a summary in Markdown", "FILE"},
		{"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &check->tolerance,
		 "Allow this much more than the baseline (default: 5%)", "PERCENT"},
	};
	const struct request_syntax syntax = {"TRACE...", check_command.summary, entries};

	for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
		entries[PLAIN_OPTION_COUNT + i] = (GOptionEntry){
			.long_name = limits[i].name,
			.arg = G_OPTION_ARG_FILENAME,
			.arg_data = &check->limits[i],
			.description = limits[i].help,
			.arg_description = limits[i].argument,
		};
	return request_parse(&check->request, &syntax, argc, argv, error);
}

static bool gate_prepare(struct check *check, GError **error)
{
	struct gate *gate = &check->gate;

	*gate = (struct gate){
		.tolerance = COMPARISON_DEFAULT_TOLERANCE,
		.max_peak_bytes = GATE_NO_LIMIT,
		.max_unfreed_bytes = GATE_NO_LIMIT,
		.max_leaked_bytes = GATE_NO_LIMIT,
		.max_allocations = GATE_NO_LIMIT,
		.forbidden = (const char *const *)check->forbidden,
	};
	if (check->tolerance && !tolerance_parse(check->tolerance, &gate->tolerance, error))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
		if (!quantity_parse_option(limits[i].name, check->limits[i], limits[i].parse,
					   G_STRUCT_MEMBER_P(gate, limits[i].offset), error))
			return false;
	if (check->baseline_path) {
		gate->baseline = check->baseline = baseline_load(check->baseline_path, error);
		if (gate->baseline)
			baseline_lend_scope(gate->baseline, &check->request.scope, &check->gaps);
		return gate->baseline != NULL;
	}
	return gate->forbidden ||
	       (gate->max_peak_bytes & gate->max_unfreed_bytes & gate->max_leaked_bytes &
		gate->max_allocations) != GATE_NO_LIMIT ||
	       text_refuse(error,
			   "nothing to check: give --baseline, --forbid or a --max-... limit");
}

static bool format_choose(struct check *check, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (!strcmp(check->format ?: "text", formats[i].name))
			check->write = formats[i].write;
	return check->write ||
	       text_refuse(error, "unknown format '%s': use " FORMAT_NAMES, check->format);
}

/* A @path of NULL is standard output. */
static bool verdict_deliver(const struct check *check, verdict_writer write, const char *path,
			    GError **error)
{
	g_auto(OutputFile) output = {0};

	if (!output_file_open(&output, path, error))
		return false;
	write(&check->outcomes, &check->gaps, output.stream);
	return output_file_commit(&output, error);
}

static bool check_make(struct check *check, GError **error)
{
	const struct report *report;
	g_autoptr(CallPaths) paths = call_paths_create();
	g_autoptr(Analysis) analysis = request_analyse_paths(
		&check->request, (const char *const *)check->request.paths, paths, &report, error);

	if (!analysis)
		return false;
	gate_judge(&check->gate, report, paths, &check->gaps, &check->outcomes);
	request_print_other_warnings(report, &check->gaps);
	return verdict_deliver(check, check->write, NULL, error) &&
	       (!check->junit_path ||
		verdict_deliver(check, verdict_write_junit, check->junit_path, error)) &&
	       (!check->markdown_path ||
		verdict_deliver(check, verdict_write_markdown, check->markdown_path, error));
}

static int check_run(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	struct check check = {0};
	int status;

	warning_list_init(&check.gaps);
	if (!options_parse(&check, argc, argv, &error) || !format_choose(&check, &error) ||
	    !gate_prepare(&check, &error) || !output_file_check(check.junit_path, &error) ||
	    !output_file_check(check.markdown_path, &error) || !check_make(&check, &error))
		status = command_fail(error);
	else if (check.gaps.items->len)
		status = EXIT_NO_VERDICT;
	else
		status = check.outcomes.failures ? EXIT_VIOLATION : EXIT_OK;
	check_deinit(&check);
	return status;
}

const struct command check_command = {
	"check",
	"Fail if a run allocates more than a baseline or a limit allows",
	check_run,
};
