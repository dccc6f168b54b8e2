/*
 * What the commands that read traces share: their options, the symbolizer those describe, reading
 * with progress on a terminal, and printing warnings.
 */
#pragma once

#include <glib.h>

#include "analyzer/ctf/reader.h"
#include "analyzer/symbols/symbolizer.h"

/** Starts zeroed: `g_auto(InputOptions) input = {0};`. */
struct input_options {
	char **debug_dirs;
	char *sysroot;
	char *kallsyms;
	gboolean debuginfod;
	int debuginfod_timeout_s;
};

typedef struct input_options InputOptions;

void input_options_deinit(struct input_options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(InputOptions, input_options_deinit)

/**
 * Adds --debug-dir, --sysroot, --kallsyms, --debuginfod and --debuginfod-timeout to @context, whose
 * parsing then fills @options.
 */
void input_options_register(struct input_options *options, GOptionContext *context);

/**
 * Returns a symbolizer for the NULL-terminated trace @paths, which the caller owns. It borrows the
 * reader's modules: destroy it before the reader.
 */
struct symbolizer *input_symbolizer_create(const struct input_options *options,
					   const char *const *paths, GError **error);

/**
 * reader_read_paths(), with a progress line on standard error if that is a terminal and the work
 * is long. The line is gone on return.
 */
bool input_read(struct reader *reader, const char *const *paths, GError **error);

/** Prints "ustack: warning: MESSAGE" on standard error for each, with details indented. */
void input_print_warnings(const struct warning_list *warnings);
