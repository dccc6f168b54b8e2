#include "analyzer/format/json_writer.h"

#include <glib.h>

/* Members down to this depth start a line, so that each site has one of its own. */
#define LINE_DEPTH 2

static void value_begin(struct json_writer *json, const char *key)
{
	if (json->needs_comma)
		putc_unlocked(',', json->out);
	if (json->depth && json->depth <= LINE_DEPTH)
		fputs_unlocked(json->depth == 1 ? "\n " : "\n  ", json->out);
	if (key) {
		putc_unlocked('"', json->out);
		fputs_unlocked(key, json->out);
		fputs_unlocked("\":", json->out);
	}
	json->needs_comma = true;
}

void json_open(struct json_writer *json, const char *key, char bracket)
{
	value_begin(json, key);
	putc_unlocked(bracket, json->out);
	json->depth++;
	json->needs_comma = false;
}

void json_close(struct json_writer *json, char bracket)
{
	putc_unlocked(bracket, json->out);
	json->needs_comma = true;
	if (!--json->depth)
		putc_unlocked('\n', json->out);
}

void json_string(struct json_writer *json, const char *key, const char *text)
{
	value_begin(json, key);
	if (!text) {
		fputs_unlocked("null", json->out);
		return;
	}

	g_autofree char *repaired =
		g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);

	putc_unlocked('"', json->out);
	for (const char *at = repaired ?: text; *at; at++) {
		if (*at == '"' || *at == '\\')
			fprintf(json->out, "\\%c", *at);
		else if (*at == '\n')
			fputs_unlocked("\\n", json->out);
		else if (g_ascii_iscntrl(*at) || (*at == '<' && (at[1] == '/' || at[1] == '!')))
			fprintf(json->out, "\\u%04x", *at);
		else
			putc_unlocked(*at, json->out);
	}
	putc_unlocked('"', json->out);
}

static void digits_write(FILE *out, uint64_t number)
{
	char digits[20];
	int count = 0;

	do
		digits[count++] = (char)('0' + number % 10);
	while (number /= 10);
	while (count)
		putc_unlocked(digits[--count], out);
}

void json_number(struct json_writer *json, const char *key, uint64_t number)
{
	value_begin(json, key);
	digits_write(json->out, number);
}

void json_signed(struct json_writer *json, const char *key, int64_t number)
{
	value_begin(json, key);
	if (number < 0)
		putc_unlocked('-', json->out);
	digits_write(json->out, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void json_bool(struct json_writer *json, const char *key, bool value)
{
	value_begin(json, key);
	fputs_unlocked(value ? "true" : "false", json->out);
}
