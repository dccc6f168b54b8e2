/* What the commands of `ustack` have in common: their entry point, options and failures. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum exit_status {
	EXIT_OK = 0,
	EXIT_VIOLATION = 1,
	EXIT_BAD_INPUT = 2,
	EXIT_NO_VERDICT = 3,
};

struct command {
	const char *name;
	/** One line for `ustack --help`. */
	const char *summary;
	/** @argv[0] is the command's name. Returns the exit status. */
	int (*run)(int argc, char **argv);
};

extern const struct command bundle_command;
extern const struct command print_command;
extern const struct command record_command;
extern const struct command top_command;
extern const struct command report_command;
extern const struct command diff_command;
extern const struct command baseline_command;
extern const struct command check_command;

/** Prints "ustack: MESSAGE" as one line on standard error. */
void command_complain(const char *format, ...) G_GNUC_PRINTF(1, 2);

/** Prints @error and returns EXIT_BAD_INPUT. */
int command_fail(const GError *error);
