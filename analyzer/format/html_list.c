#include "analyzer/format/html_list.h"

#include <stdlib.h>
#include <zlib.h>

/* Higher levels take several times as long on such text, and save a few per cent. */
#define COMPRESSION_LEVEL 4

GArray *html_list_create(void)
{
	return g_array_new(FALSE, FALSE, sizeof(int64_t));
}

void html_list_write(struct json_writer *json, const char *key, GArray *list)
{
	char *text = NULL;
	size_t length = 0;
	/* From this depth on, the writer breaks no lines. */
	struct json_writer plain = {.out = open_memstream(&text, &length), .depth = 2};

	if (!plain.out)
		g_error("out of memory");
	json_open(&plain, NULL, '[');
	for (guint i = 0; i < list->len; i++)
		json_signed(&plain, NULL, g_array_index(list, int64_t, i));
	json_close(&plain, ']');
	if (ferror(plain.out) || fclose(plain.out) != 0)
		g_error("out of memory");

	uLongf size = compressBound(length);
	Bytef *packed = g_malloc(size);

	if (compress2(packed, &size, (Bytef *)text, length, COMPRESSION_LEVEL) != Z_OK)
		g_error("out of memory");

	g_autofree char *base64 = g_base64_encode(packed, size);

	json_open(json, key, '{');
	json_string(json, "packed", base64);
	json_close(json, '}');
	g_free(packed);
	free(text);
	g_array_unref(list);
}
