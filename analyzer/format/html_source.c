#include "analyzer/format/html_source.h"

#include <string.h>
#include <sys/stat.h>

#include "analyzer/base/printable.h"

/* How many lines above and below a frame's go with it. */
#define CONTEXT_LINES 8
#define MAX_FILE_BYTES (16 << 20)
#define MAX_LINE_BYTES 300
#define MAX_TEXT_BYTES (2 << 20)
#define TAB_WIDTH 4

/* The user's own files come first, in case the room runs out. */
static int frame_compare(const void *left, const void *right)
{
	const struct report_frame *a = *(const struct report_frame *const *)left;
	const struct report_frame *b = *(const struct report_frame *const *)right;

	return (int)b->rank - (int)a->rank
		       ?: strcmp(a->symbol.file, b->symbol.file)
			  ?: (a->symbol.line > b->symbol.line) - (a->symbol.line < b->symbol.line);
}

/* Writes @line, which it changes, and returns how many bytes that took. */
static size_t line_write(struct json_writer *json, char *line)
{
	g_autoptr(GString) text = g_string_new(NULL);

	if (strlen(g_strchomp(line)) > MAX_LINE_BYTES)
		g_strlcpy(g_utf8_find_prev_char(line, line + MAX_LINE_BYTES - 3) ?: line, "...", 4);
	for (char *part; (part = strsep(&line, "\t"));) {
		printable_append(text, part);
		if (line)
			g_string_append_printf(text, "%*s",
					       TAB_WIDTH - (int)(text->len % TAB_WIDTH), "");
	}
	json_string(json, NULL, text->str);
	return text->len;
}

/* @frames are of one file, by line. Returns how many bytes of text it wrote. */
static size_t file_write(struct json_writer *json, struct html_stacks *stacks,
			 const struct report_frame *const *frames, guint count)
{
	const struct frame *symbol = &frames[0]->symbol;
	g_autoptr(GString) name = g_string_new(NULL);
	g_autofree char *text = NULL;
	struct stat file;
	struct stat module;
	size_t bytes = 0;

	if (stat(symbol->file, &file) != 0 || !S_ISREG(file.st_mode) || !file.st_size ||
	    file.st_size > MAX_FILE_BYTES || !g_file_get_contents(symbol->file, &text, NULL, NULL))
		return 0;
	printable_append(name, symbol->file);
	json_open(json, NULL, '{');
	json_signed(json, "file", html_stacks_string(stacks, name));
	json_bool(json, "isNewer",
		  symbol->module && !stat(symbol->module, &module) &&
			  file.st_mtime > module.st_mtime);
	json_open(json, "lines", '[');

	char *rest = text;

	for (uint64_t number = 1, at = 0; rest && *rest; number++) {
		char *line = strsep(&rest, "\n");

		while (at < count && (uint64_t)frames[at]->symbol.line + CONTEXT_LINES < number)
			at++;
		if (at == count || number + CONTEXT_LINES < frames[at]->symbol.line)
			continue;
		json_open(json, NULL, '[');
		json_number(json, NULL, number);
		bytes += line_write(json, line) + sizeof("[1000,\"\"]");
		json_close(json, ']');
	}
	json_close(json, ']');
	json_close(json, '}');
	return bytes;
}

void html_source_write(struct json_writer *json, struct html_stacks *stacks)
{
	g_autoptr(GPtrArray) placed = g_ptr_array_new();
	size_t bytes = 0;

	for (guint i = 0; i < stacks->frames->len; i++) {
		const struct report_frame *frame = stacks->frames->pdata[i];

		if (frame->rank > RANK_RUNTIME && frame->symbol.file && frame->symbol.line)
			g_ptr_array_add(placed, (void *)frame);
	}
	g_ptr_array_sort(placed, frame_compare);

	const struct report_frame *const *frames = (void *)placed->pdata;

	json_open(json, "sources", '[');
	for (guint first = 0, end = 0; first < placed->len && bytes < MAX_TEXT_BYTES; first = end) {
		while (end < placed->len && frames[end]->rank == frames[first]->rank &&
		       frames[end]->symbol.file == frames[first]->symbol.file)
			end++;
		bytes += file_write(json, stacks, frames + first, end - first);
	}
	json_close(json, ']');
}
