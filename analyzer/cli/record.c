/* `ustack record`: its options, its exit status and its closing summary. */
#include <inttypes.h>
#include <string.h>

#include "analyzer/base/quantity.h"
#include "analyzer/base/spelling.h"
#include "analyzer/cli/bundle.h"
#include "analyzer/cli/command.h"
#include "analyzer/cli/options.h"
#include "analyzer/record/command_line.h"
#include "analyzer/record/keeper.h"
#include "analyzer/record/record_error.h"
#include "analyzer/record/recording.h"
#include "analyzer/record/signals.h"

/** Those of env(1) and timeout(1): any other status is the program's own. */
enum record_status {
	RECORD_FAILED = 125,
	RECORD_NOT_RUNNABLE = 126,
	RECORD_NOT_FOUND = 127,
};

#define usage_fail(error, ...) record_fail(error, RECORD_ERROR_FAILED, __VA_ARGS__)

/** The options as typed, and the strings that struct recording_options borrows. */
struct arguments {
	char *output, *relay, *sample, *buffer_size, *keep_size, *duration, *linger, *for_top;
	char **events, **pid;
	/** Of pid_t. */
	GArray *pids;
	/** By enum watch_kind. */
	char **watched[WATCH_SLOW + 1];
	struct watch_list watches;
	gboolean per_call, leaks, free_stacks, no_block, bundle, children;
};

static void arguments_deinit(struct arguments *arguments)
{
	g_free(arguments->output);
	g_free(arguments->relay);
	g_free(arguments->sample);
	g_free(arguments->buffer_size);
	g_free(arguments->keep_size);
	g_strfreev(arguments->pid);
	g_clear_pointer(&arguments->pids, g_array_unref);
	g_free(arguments->duration);
	g_free(arguments->linger);
	g_free(arguments->for_top);
	g_strfreev(arguments->events);
	for (size_t i = 0; i < G_N_ELEMENTS(arguments->watched); i++)
		g_strfreev(arguments->watched[i]);
	watch_list_deinit(&arguments->watches);
}

/** Leaves the command in @argv, after its first element. */
static bool arguments_parse(struct arguments *arguments, int *argc, char ***argv, GError **error)
{
	const GOptionEntry entries[] = {
		{"output", 'o', 0, G_OPTION_ARG_FILENAME, &arguments->output,
		 "Write the trace to this new or empty folder", "DIR"},
		{"leaks", 0, 0, G_OPTION_ARG_NONE, &arguments->leaks,
		 "Find what is leaked, and what keeps the rest", NULL},
		{"per-call", 0, 0, G_OPTION_ARG_NONE, &arguments->per_call,
		 "Write an event for each call instead of packed batches", NULL},
		{"sample", 0, 0, G_OPTION_ARG_STRING, &arguments->sample,
		 "Record one allocation per SIZE bytes on average", "SIZE"},
		{"free-stacks", 0, 0, G_OPTION_ARG_NONE, &arguments->free_stacks,
		 "Record the stacks of frees too", NULL},
		{"no-block", 0, 0, G_OPTION_ARG_NONE, &arguments->no_block,
		 "Lose events rather than make the program wait", NULL},
		{"bundle", 0, 0, G_OPTION_ARG_NONE, &arguments->bundle,
		 "Copy binaries and debug data into the trace", NULL},
		{"keep-size", 0, 0, G_OPTION_ARG_STRING, &arguments->keep_size,
		 "Keep copies of your binaries up to this size in all (256M)", "SIZE"},
		{"event", 0, 0, G_OPTION_ARG_STRING_ARRAY, &arguments->events,
		 "Also record these LTTng tracepoints, such as 'robot:*'", "PATTERN"},
		{"probe", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->watched[WATCH_CALLS],
		 "Record each call of a function, with arguments and stack", "[FILE:]FUNC"},
		{"probe-return", 0, 0, G_OPTION_ARG_FILENAME_ARRAY,
		 &arguments->watched[WATCH_CALLS_AND_RETURNS],
		 "As --probe, and record what it returns", "[FILE:]FUNC"},
		{"slow", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->watched[WATCH_SLOW],
		 "Record where calls this slow were stuck, as in write:4ms", "FUNC:DURATION"},
		{"pid", 0, 0, G_OPTION_ARG_STRING_ARRAY, &arguments->pid,
		 "Record a running process (repeatable)", "PID"},
		{"children", 0, 0, G_OPTION_ARG_NONE, &arguments->children,
		 "With --pid, also record its present and future descendants", NULL},
		{"duration", 0, 0, G_OPTION_ARG_STRING, &arguments->duration,
		 "Stop recording after this long, such as 30s", "DURATION"},
		{"linger", 0, 0, G_OPTION_ARG_STRING, &arguments->linger,
		 "Follow descendants this long after CMD ends (3s), or 'forever'", "DURATION"},
		{"relay", 0, 0, G_OPTION_ARG_STRING, &arguments->relay,
		 "Stream to lttng-relayd at net://HOST[:PORT[:DATA_PORT]]", "URL"},
		{"buffer-size", 0, 0, G_OPTION_ARG_STRING, &arguments->buffer_size,
		 "Size of LTTng's buffer for each CPU", "SIZE"},
		{"for-top", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &arguments->for_top, NULL,
		 NULL},
		{0},
	};
	g_autoptr(GOptionContext) context =
		g_option_context_new("(-- CMD [ARG]... | --pid PID...)");

	g_option_context_set_summary(
		context,
		"Records the allocations of CMD, or of a running process, with their stacks.");
	g_option_context_set_description(
		context, "Exits as CMD did, or with 125 if recording failed, 126 if CMD\n"
			 "cannot be run and 127 if it is not found.\n");
	options_add(context, entries);
	/* Whatever follows CMD is its own. */
	g_option_context_set_strict_posix(context, TRUE);
	return options_parse(context, argc, argv, error);
}

/** As quantity_parse_option(), but it refuses 0. */
static bool positive_option(const char *name, const char *text, quantity_parser parse,
			    uint64_t *value, GError **error)
{
	return quantity_parse_option(name, text, parse, value, error) &&
	       (!text || *value || usage_fail(error, "--%s must be more than 0", name));
}

static bool linger_option(const char *text, uint64_t *linger_ns, GError **error)
{
	if (g_strcmp0(text, "forever") != 0)
		return quantity_parse_option("linger", text, quantity_parse_duration, linger_ns,
					     error);
	*linger_ns = RECORDING_FOREVER;
	return true;
}

/** Splits lists such as 'a:*,b:*', which `lttng enable-event` takes too. */
static bool events_split(struct arguments *arguments, GError **error)
{
	if (!arguments->events)
		return true;

	g_autofree char *list = g_strjoinv(",", arguments->events);

	g_strfreev(arguments->events);
	arguments->events = g_strsplit(list, ",", -1);
	for (char **pattern = arguments->events; *pattern; pattern++)
		if (!strpbrk(g_strstrip(*pattern), ":*"))
			return usage_fail(
				error,
				"--event: '%s' can match nothing; write PROVIDER:EVENT or "
				"'PROVIDER:*'",
				*pattern);
	return *list || usage_fail(error, "--event needs a pattern");
}

static bool watches_read(struct arguments *arguments, GError **error)
{
	for (enum watch_kind kind = 0; kind < G_N_ELEMENTS(arguments->watched); kind++)
		for (char **text = arguments->watched[kind]; text && *text; text++)
			if (!watch_list_add(&arguments->watches, kind, *text, error))
				return false;
	return !arguments->watches.count || !arguments->pid ||
	       usage_fail(error, "--probe and --slow need a command: a running process cannot be "
				 "given breakpoints");
}

static bool destination_check(struct arguments *arguments, GError **error)
{
	if (arguments->output && !*arguments->output)
		return usage_fail(error, "-o needs the name of a folder");
	if (!arguments->relay)
		return true;
	if (arguments->output)
		return usage_fail(error, "-o and --relay exclude each other: the relay daemon "
					 "decides where the trace goes");
	if (arguments->bundle)
		return usage_fail(error, "--bundle and --relay exclude each other: run `ustack "
					 "bundle` where the trace arrives");
	if (arguments->leaks)
		return usage_fail(error, "--leaks and --relay exclude each other: a census is a "
					 "file in the trace's folder");
	if (!strstr(arguments->relay, "://")) {
		g_autofree char *host = arguments->relay;

		arguments->relay = g_strconcat("net://", host, NULL);
	}
	return true;
}

/** Takes lists too, as `pidof` and `pgrep` print them. */
static bool pids_add(GArray *pids, const char *list, GError **error)
{
	g_auto(GStrv) words = g_strsplit_set(list, ", \n", -1);
	guint before = pids->len;
	guint64 number;

	for (char **word = words; *word; word++) {
		if (!**word)
			continue;
		if (!g_ascii_string_to_unsigned(*word, 10, 1, G_MAXINT, &number, NULL))
			return usage_fail(error, "--pid: '%s' is not a process id", *word);
		g_array_append_vals(pids, &(pid_t){(pid_t)number}, 1);
	}
	return pids->len > before || usage_fail(error, "--pid: '%s' is not a process id", list);
}

static bool subject_read(struct arguments *arguments, char **command,
			 struct recording_options *options, GError **error)
{
	if (!arguments->pid) {
		options->argv = command;
		return *command ||
		       usage_fail(error, "nothing to record; try `ustack record -- CMD [ARG]...`");
	}
	if (*command)
		return usage_fail(error, "give either --pid or a command, not both");
	if (arguments->linger)
		return usage_fail(error, "--linger is for a command: with --pid, give --children");
	options->pids = arguments->pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	options->children = arguments->children;
	for (char **list = arguments->pid; *list; list++)
		if (!pids_add(arguments->pids, *list, error))
			return false;
	return true;
}

static void notice_print(const char *message)
{
	command_complain("%s", message);
}

static bool options_read(struct arguments *arguments, int argc, char **argv,
			 struct recording_options *options, GError **error)
{
	if (!arguments_parse(arguments, &argc, &argv, error) || !events_split(arguments, error) ||
	    !destination_check(arguments, error) || !watches_read(arguments, error))
		return false;

	*options = (struct recording_options){
		.output = arguments->output,
		.relay_url = arguments->relay,
		.per_call = arguments->per_call,
		.leaks = arguments->leaks,
		.free_stacks = arguments->free_stacks,
		.no_block = arguments->no_block,
		.events = arguments->events,
		.watches = &arguments->watches,
		.keep_bytes = KEEPER_DEFAULT_BYTES,
		.duration_ns = RECORDING_FOREVER,
		.linger_ns = RECORDING_DEFAULT_LINGER_NS,
		.is_followed = arguments->for_top != NULL,
		.is_scratch = !g_strcmp0(arguments->for_top, "scratch"),
		.notify = notice_print,
	};
	return subject_read(arguments, argv + (g_strcmp0(argv[1], "--") ? 1 : 2), options, error) &&
	       positive_option("sample", arguments->sample, quantity_parse_size,
			       &options->sample_bytes, error) &&
	       positive_option("buffer-size", arguments->buffer_size, quantity_parse_size,
			       &options->buffer_bytes, error) &&
	       quantity_parse_option("keep-size", arguments->keep_size, quantity_parse_size,
				     &options->keep_bytes, error) &&
	       positive_option("duration", arguments->duration, quantity_parse_duration,
			       &options->duration_ns, error) &&
	       linger_option(arguments->linger, &options->linger_ns, error);
}

static void summary_print(const struct recording_options *options,
			  const struct recording_summary *summary)
{
	static const char *const verdicts[] = {
		[VERDICT_UNKNOWN] = "",
		[VERDICT_COMPLETE] = ", no events lost",
		[VERDICT_INCOMPLETE] = ", incomplete",
	};
	double seconds = summary->duration_ns / 1e9;
	const char *losses = verdicts[summary->verdict];

	if (summary->lost_events)
		command_complain("warning: LTTng lost %" PRIu64 " events; raise --buffer-size%s",
				 summary->lost_events,
				 options->no_block ? ", or leave out --no-block" : "");
	if (options->relay_url) {
		command_complain("streamed %.2f s to %s%s", seconds, options->relay_url, losses);
		command_complain("next, in the relay daemon's output folder: ustack report %s/%s-*",
				 g_get_host_name(), summary->location);
		return;
	}

	g_autofree char *path =
		g_strconcat(*summary->location == '-' ? "./" : "", summary->location, NULL);
	g_autofree char *word = command_line_quote((char *[]){path, NULL});

	command_complain("recorded %.2f s to %s (%s%s)", seconds, word, SIZE(summary->trace_bytes),
			 losses);
	command_complain("next: ustack report %s", word);
}

static int failure_print(const GError *error)
{
	command_complain("%s", error->message);
	if (record_error_is(error, RECORD_ERROR_COMMAND_NOT_FOUND))
		return RECORD_NOT_FOUND;
	return record_error_is(error, RECORD_ERROR_COMMAND_NOT_RUNNABLE) ? RECORD_NOT_RUNNABLE
									 : RECORD_FAILED;
}

static int record_run(int argc, char **argv)
{
	struct arguments arguments = {0};
	struct recording_options options;
	struct recording_summary summary = {0};
	g_autoptr(GError) error = NULL;
	int status;

	if (!options_read(&arguments, argc, argv, &options, &error) ||
	    !recording_run(&options, &summary, &error)) {
		status = failure_print(error);
	} else {
		if (summary.recorded && arguments.bundle &&
		    !bundle_trace(&(struct input_options){0}, summary.location, &error)) {
			command_complain("%s", error->message);
			summary.failed = true;
		}
		if (summary.recorded && !options.is_scratch)
			summary_print(&options, &summary);
		/* A failure of the program's own says more than ours. */
		status = summary.failed && !summary.status ? RECORD_FAILED : summary.status;
	}
	g_free(summary.location);
	arguments_deinit(&arguments);
	if (summary.died_of_interrupt)
		signals_die_of(SIGINT);
	return status;
}

const struct command record_command = {
	"record",
	"Record the allocations of a command or a running process",
	record_run,
};
