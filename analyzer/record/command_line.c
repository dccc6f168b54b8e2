#include "analyzer/record/command_line.h"

#include <glib.h>
#include <string.h>

#define PLAIN_BYTES G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_"

char *command_line_quote(char *const *words)
{
	GString *line = g_string_new(NULL);

	for (char *const *word = words; *word; word++) {
		gboolean plain = **word && !(*word)[strspn(*word, PLAIN_BYTES)];
		g_autofree char *quoted = plain ? g_strdup(*word) : g_shell_quote(*word);

		g_string_append_printf(line, "%s%s", word == words ? "" : " ", quoted);
	}
	return g_string_free(line, FALSE);
}
