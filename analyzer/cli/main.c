/* Picks the command that the first argument names. */
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "analyzer/base/out_of_memory.h"
#include "analyzer/cli/command.h"

static const struct command *const commands[] = {
	&record_command,   &top_command,   &report_command, &print_command, &diff_command,
	&baseline_command, &check_command, &bundle_command, NULL,
};

static void usage_print(FILE *out)
{
	fputs("usage: ustack COMMAND [OPTION]... [ARGUMENT]...\n\n", out);
	for (const struct command *const *command = commands; *command; command++)
		fprintf(out, "  %-10s %s\n", (*command)->name, (*command)->summary);
	fputs("\n`ustack COMMAND --help` lists a command's options.\n", out);
}

int main(int argc, char **argv)
{
	/* Only the character set: numbers in the output must not depend on the locale. */
	setlocale(LC_CTYPE, "");

	if (argc < 2) {
		usage_print(stderr);
		return EXIT_BAD_INPUT;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		usage_print(stdout);
		return EXIT_OK;
	}
	if (!strcmp(argv[1], "--version")) {
		puts(PACKAGE_STRING);
		return EXIT_OK;
	}
	for (const struct command *const *command = commands; *command; command++) {
		if (strcmp(argv[1], (*command)->name) != 0)
			continue;
		/* The recorded program must inherit its signals as they were. */
		if (*command != &record_command)
			out_of_memory_catch(EXIT_BAD_INPUT);

		g_autofree char *name = g_strconcat("ustack ", argv[1], NULL);

		g_set_prgname(name);
		return (*command)->run(argc - 1, argv + 1);
	}
	command_complain("unknown command '%s'; `ustack --help` lists the commands", argv[1]);
	return EXIT_BAD_INPUT;
}
