/* Lists of strings. */
#pragma once

#include <glib.h>
#include <string.h>

static inline int string_list_compare(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

/** Sorts by bytes, whatever the locale. */
static inline void string_list_sort(GPtrArray *strings)
{
	g_ptr_array_sort(strings, string_list_compare);
}
