#include "analyzer/base/text_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define READ_BYTES (64 << 10)
#define UTF8_BOM "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

bool text_refuse(GError **error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_propagate_error(error, g_error_new_valist(G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
						    format, arguments));
	va_end(arguments);
	return false;
}

/* A pipe or a device has no size to check beforehand. */
static char *bytes_load(const char *path, gsize *length, GError **error)
{
	g_autoptr(GString) bytes = g_string_new(NULL);
	FILE *file = fopen(path, "re");
	char buffer[READ_BYTES];
	size_t size;

	while (file && bytes->len <= TEXT_FILE_MAX_MIB << 20 &&
	       (size = fread(buffer, 1, sizeof(buffer), file))) {
		g_string_append_len(bytes, buffer, size);
		if (size < sizeof(buffer))
			break;
	}

	int code = !file || ferror(file) ? errno : 0;

	if (file)
		fclose(file);
	if (code) {
		g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(code),
			    "cannot read %s: %s", path, g_strerror(code));
		return NULL;
	}
	if (bytes->len > TEXT_FILE_MAX_MIB << 20) {
		text_refuse(error, "%s: it is over %d MiB, which is ustack's limit for a text file",
			    path, TEXT_FILE_MAX_MIB);
		return NULL;
	}
	*length = bytes->len;
	return g_string_free(g_steal_pointer(&bytes), FALSE);
}

static char *text_load(const char *path, GError **error)
{
	gsize length;
	g_autofree char *bytes = bytes_load(path, &length, error);

	if (!bytes)
		return NULL;
	if (g_str_has_prefix(bytes, "\xff\xfe") || g_str_has_prefix(bytes, "\xfe\xff")) {
		char *text = g_convert(bytes, length, "UTF-8", "UTF-16", NULL, NULL, error);

		if (!text)
			g_prefix_error(error, "%s: ", path);
		return text;
	}
	if (memchr(bytes, '\0', length)) {
		text_refuse(error, "%s: not a text file, or UTF-16 with no byte order mark", path);
		return NULL;
	}
	return g_steal_pointer(&bytes);
}

/* Cuts off comments, and the spaces that editors and pasting from a web page leave. */
static char *line_clean(char *line)
{
	while (g_str_has_prefix(line, UTF8_BOM))
		line += strlen(UTF8_BOM);
	for (char *at = line; (at = strstr(at, NO_BREAK_SPACE));)
		memset(at, ' ', strlen(NO_BREAK_SPACE));
	for (char *at = line; (at = strchr(at, '#')); at++) {
		if (at == line || g_ascii_isspace(at[-1])) {
			*at = '\0';
			break;
		}
	}
	return g_strstrip(line);
}

bool text_file_read(const char *path, line_handler handler, void *data, GError **error)
{
	g_autofree char *text = text_load(path, error);
	size_t number = 1;

	if (!text)
		return false;
	for (char *line = text; *line; number++) {
		char *end = line + strcspn(line, "\r\n");
		char *next = end + (*end != '\0') + g_str_has_prefix(end, "\r\n");

		*end = '\0';
		line = line_clean(line);
		if (*line && !handler(line, data, error)) {
			g_prefix_error(error, "%s:%zu: ", path, number);
			return false;
		}
		line = next;
	}
	return true;
}
