/* ustack top */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/base/quantity.h"
#include "analyzer/base/text_file.h"
#include "analyzer/cli/command.h"
#include "analyzer/cli/options.h"
#include "analyzer/cli/request.h"
#include "analyzer/top/viewer.h"

#define DEFAULT_COUNT 10
/* What `ustack record` exits with for a failure of its own. */
#define RECORD_FAILED 125

struct top_arguments {
	char *output, *duration, *sample, *order, *count;
	char **pids;
	gboolean is_batch, has_children;
	struct request request;
};

typedef struct top_arguments TopArguments;

static void top_arguments_deinit(struct top_arguments *arguments)
{
	g_free(arguments->output);
	g_free(arguments->duration);
	g_free(arguments->sample);
	g_free(arguments->order);
	g_free(arguments->count);
	g_strfreev(arguments->pids);
	request_deinit(&arguments->request);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TopArguments, top_arguments_deinit)

/* Leaves the command in @argv, after its first element. */
static bool arguments_parse(struct top_arguments *arguments, int *argc, char ***argv,
			    GError **error)
{
	static const enum scope_key keys[] = {
		SCOPE_THREAD,  SCOPE_PROCESS, SCOPE_FUNCTION,    SCOPE_MODULE, SCOPE_OWN,
		SCOPE_NOT_OWN, SCOPE_WRAPPER, SCOPE_NOT_WRAPPER, SCOPE_BLAME,
	};
	const GOptionEntry entries[] = {
		{"pid", 0, 0, G_OPTION_ARG_STRING_ARRAY, &arguments->pids,
		 "Watch this running process (repeatable)", "PID"},
		{"children", 0, 0, G_OPTION_ARG_NONE, &arguments->has_children,
		 "With --pid, watch its present and future descendants too", NULL},
		{"sample", 0, 0, G_OPTION_ARG_STRING, &arguments->sample,
		 "Record one allocation per SIZE bytes on average", "SIZE"},
		{"duration", 0, 0, G_OPTION_ARG_STRING, &arguments->duration,
		 "Quit after this long, such as 30s", "DURATION"},
		{"output", 'o', 0, G_OPTION_ARG_FILENAME, &arguments->output,
		 "Keep the trace, in this new or empty folder", "DIR"},
		{"batch", 0, 0, G_OPTION_ARG_NONE, &arguments->is_batch,
		 "Print plain text once a second", NULL},
		{"by", 0, 0, G_OPTION_ARG_STRING, &arguments->order, "held, gain, churn", "ORDER"},
		{"top", 'n', 0, G_OPTION_ARG_STRING, &arguments->count,
		 "Print N lines in a batch; 0 prints all", "N"},
		{0},
	};
	GOptionEntry scope_entries[G_N_ELEMENTS(keys) + 1] = {0};
	g_autoptr(GOptionContext) context =
		g_option_context_new("(--pid PID... | -- CMD [ARG]...)");

	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		scope_entries[i] = request_scope_entry(&arguments->request, keys[i]);
	g_option_context_set_summary(context, top_command.summary);
	g_option_context_set_description(
		context, "Quitting leaves a --pid running, and sends SIGTERM to CMD.\n");
	options_add(context, entries);
	options_add(context, scope_entries);
	input_options_register(&arguments->request.input, context);
	/* Whatever follows CMD is its own. */
	g_option_context_set_strict_posix(context, TRUE);
	return options_parse(context, argc, argv, error);
}

/* Returns what `ustack record` is to be given, which checks the values. */
static char **record_arguments_make(const struct top_arguments *arguments, char **command)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

	for (char **pid = arguments->pids; pid && *pid; pid++)
		g_strv_builder_add_many(builder, "--pid", *pid, NULL);
	if (arguments->has_children)
		g_strv_builder_add(builder, "--children");
	if (arguments->sample)
		g_strv_builder_add_many(builder, "--sample", arguments->sample, NULL);
	if (*command)
		g_strv_builder_add(builder, "--");
	g_strv_builder_addv(builder, (const char **)command);
	return g_strv_builder_end(builder);
}

static bool view_read(const struct top_arguments *arguments, struct viewer_options *options,
		      GError **error)
{
	uint64_t count = DEFAULT_COUNT;

	options->is_batch = arguments->is_batch || !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO);
	if (!standing_order_parse(arguments->order ?: "held", &options->order, error) ||
	    !quantity_parse_option("top", arguments->count, quantity_parse_count, &count, error) ||
	    !quantity_parse_option("duration", arguments->duration, quantity_parse_duration,
				   &options->duration_ns, error))
		return false;
	options->count = count ? MIN(count, G_MAXUINT) : G_MAXUINT;
	return !arguments->duration || options->duration_ns ||
	       text_refuse(error, "--duration must be more than 0");
}

static bool recorder_has_failed(const struct recorder *recorder)
{
	/* It dies of SIGINT on purpose, where Ctrl-C has ended its command. */
	return WIFSIGNALED(recorder->status) ? WTERMSIG(recorder->status) != SIGINT
					     : WEXITSTATUS(recorder->status) == RECORD_FAILED;
}

/* Returns the exit status, unless it sets @error. */
static int top_show(struct request *request, const struct viewer_options *options,
		    struct recorder *recorder, GError **error)
{
	struct analysis_options analysis_options = {.is_live = true};
	const char *const folders[] = {recorder->folder, NULL};
	struct symbolizer *symbolizer =
		scope_apply(&request->scope, &analysis_options, error)
			? input_symbolizer_create(&request->input, folders, error)
			: NULL;

	if (!symbolizer)
		return EXIT_BAD_INPUT;

	g_autoptr(Analysis) analysis = analysis_create(&analysis_options, symbolizer);
	bool has_begun = false;
	bool is_shown = viewer_run(options, recorder, analysis, &has_begun, error);

	if (recorder->output)
		fwrite(recorder->output->str, 1, recorder->output->len, stderr);
	/* The recorder has said why. */
	if (!is_shown || !has_begun)
		return EXIT_BAD_INPUT;

	const struct report *report = analysis_finish(analysis);

	/* Of a trace that it keeps, it has told the gaps too. */
	if (recorder->scratch)
		input_print_warnings(&report->warnings);
	else
		request_print_other_warnings(report, reader_gaps(report->reader));
	return recorder_has_failed(recorder) ? EXIT_BAD_INPUT : EXIT_OK;
}

static int top_run(int argc, char **argv)
{
	g_auto(TopArguments) arguments = {0};
	g_auto(Recorder) recorder = {0};
	g_autoptr(GError) error = NULL;
	struct viewer_options options = {0};

	if (!arguments_parse(&arguments, &argc, &argv, &error) ||
	    !view_read(&arguments, &options, &error))
		return command_fail(error);

	char **command = argv + (g_strcmp0(argv[1], "--") ? 1 : 2);
	g_auto(GStrv) record_arguments = record_arguments_make(&arguments, command);
	int status = EXIT_BAD_INPUT;

	options.record_arguments = record_arguments;
	if (!*command && !arguments.pids)
		text_refuse(&error,
			    "nothing to watch; try `ustack top --pid PID` or `ustack top -- CMD`");
	else if (recorder_init(&recorder, arguments.output, &error))
		status = top_show(&arguments.request, &options, &recorder, &error);
	return error ? command_fail(error) : status;
}

const struct command top_command = {
	"top",
	"Watch which lines hold, gain and churn memory while a program runs",
	top_run,
};
