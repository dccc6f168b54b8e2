/* A long list of integers in an HTML report. It is compressed, and the page unpacks it. */
#pragma once

#include <glib.h>

#include "analyzer/format/json_writer.h"

/** Returns an empty list, which html_list_write() frees. */
GArray *html_list_create(void);

static inline void html_list_add(GArray *list, int64_t number)
{
	g_array_append_val(list, number);
}

/** Writes @list as `{"packed": BASE64}`, and frees it. */
void html_list_write(struct json_writer *json, const char *key, GArray *list);
