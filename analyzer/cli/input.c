#include "analyzer/cli/input.h"

#include <stdio.h>
#include <unistd.h>

#include "analyzer/base/printable.h"
#include "analyzer/cli/heap_tuning.h"
#include "analyzer/cli/options.h"

#define PROGRESS_DELAY_US G_USEC_PER_SEC
#define PROGRESS_INTERVAL_US (G_USEC_PER_SEC / 10)

void input_options_deinit(struct input_options *options)
{
	g_strfreev(options->debug_dirs);
	g_free(options->sysroot);
	g_free(options->kallsyms);
}

void input_options_register(struct input_options *options, GOptionContext *context)
{
	const GOptionEntry entries[] = {
		{"debug-dir", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->debug_dirs,
		 "Search DIR for binaries and debug files by build ID (repeatable)", "DIR"},
		{"sysroot", 0, 0, G_OPTION_ARG_FILENAME, &options->sysroot,
		 "Look for the trace's paths below DIR", "DIR"},
		{"kallsyms", 0, 0, G_OPTION_ARG_FILENAME, &options->kallsyms,
		 "Name kernel addresses from this copy of /proc/kallsyms", "FILE"},
		{"debuginfod", 0, 0, G_OPTION_ARG_NONE, &options->debuginfod,
		 "Download missing debug files from the servers in DEBUGINFOD_URLS", NULL},
		{"debuginfod-timeout", 0, 0, G_OPTION_ARG_INT, &options->debuginfod_timeout_s,
		 "Give up on a download after this long", "SECONDS"},
		{0},
	};

	options_add(context, entries);
}

struct symbolizer *input_symbolizer_create(const struct input_options *options,
					   const char *const *paths, GError **error)
{
	struct symbolizer_options chosen = {
		.debug_dirs = (const char *const *)options->debug_dirs,
		.sysroot = options->sysroot,
		.kallsyms = options->kallsyms,
		.trace_dirs = paths,
		.debuginfod = options->debuginfod,
		.debuginfod_timeout_s = options->debuginfod_timeout_s,
	};

	if (options->debuginfod_timeout_s < 0) {
		g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
			    "--debuginfod-timeout takes a number of seconds, not %d",
			    options->debuginfod_timeout_s);
		return NULL;
	}
	return symbolizer_create(&chosen, error);
}

struct progress {
	int64_t next_us;
	bool is_shown;
};

static void progress_show(double fraction, void *data)
{
	struct progress *progress = data;
	int64_t now_us = g_get_monotonic_time();

	if (now_us < progress->next_us)
		return;
	progress->next_us = now_us + PROGRESS_INTERVAL_US;
	progress->is_shown = true;
	fprintf(stderr, "\rustack: reading the trace: %3.0f%%", 100 * fraction);
}

bool input_read(struct reader *reader, const char *const *paths, GError **error)
{
	struct progress progress = {.next_us = g_get_monotonic_time() + PROGRESS_DELAY_US};

	heap_tune_for_reading();

	bool is_read = reader_read_paths(
		reader, paths, isatty(STDERR_FILENO) ? progress_show : NULL, &progress, error);

	heap_tune_for_reporting();
	if (progress.is_shown)
		fputs("\r\033[K", stderr);
	return is_read;
}

void input_print_warnings(const struct warning_list *warnings)
{
	for (guint i = 0; i < warnings->items->len; i++)
		printable_warn(warning_list_at(warnings, i)->message);
}
