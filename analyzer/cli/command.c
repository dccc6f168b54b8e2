#include "analyzer/cli/command.h"

#include <stdio.h>

void command_complain(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	fprintf(stderr, "ustack: %s\n", message);
}

int command_fail(const GError *error)
{
	command_complain("%s", error->message);
	return EXIT_BAD_INPUT;
}
