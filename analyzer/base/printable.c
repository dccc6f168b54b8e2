#include "analyzer/base/printable.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static bool unichar_steers(gunichar c)
{
	return (c >= 0x80 && c <= 0x9f) || c == 0x61c || c == 0x200e || c == 0x200f ||
	       (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

static void bytes_append(GString *out, const char *text, const char *end)
{
	while (text < end) {
		const char *plain = text;

		while (text < end && g_ascii_isprint(*text))
			text++;
		g_string_append_len(out, plain, text - plain);
		if (text == end)
			return;

		gunichar c = g_utf8_get_char_validated(text, end - text);

		if (c < 0x80 || !g_unichar_validate(c)) {
			g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
			continue;
		}
		if (unichar_steers(c))
			g_string_append_printf(out, "\\u%04x", c);
		else
			g_string_append_unichar(out, c);
		text = g_utf8_next_char(text);
	}
}

void printable_append(GString *out, const char *text)
{
	bytes_append(out, text, text + strlen(text));
}

char *printable_dup(const char *text)
{
	GString *out = g_string_new(NULL);

	printable_append(out, text);
	return g_string_free(out, FALSE);
}

void printable_append_lines(GString *out, const char *text, const char *indent)
{
	for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
		bytes_append(out, text, end);
		if (end[1])
			g_string_append_printf(out, "\n%s", indent);
	}
	printable_append(out, text);
}

void printable_warn(const char *message)
{
	g_autoptr(GString) text = g_string_new("ustack: warning: ");

	printable_append_lines(text, message, "    ");
	fprintf(stderr, "%s\n", text->str);
}
