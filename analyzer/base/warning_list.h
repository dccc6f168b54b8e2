/* What a result could not see, and why, in the order found. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct warning {
	/** A fixed name for scripts, such as "events-lost". */
	char *kind;
	/** What is missing, why, and how to get it. Lines after the first are details. */
	char *message;
};

struct warning_list {
	/** Of struct warning. */
	GArray *items;
};

void warning_list_init(struct warning_list *list);
void warning_list_deinit(struct warning_list *list);

/** Adds a warning, unless the list has the very same one. */
void warning_list_add(struct warning_list *list, const char *kind, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

bool warning_list_has(const struct warning_list *list, const char *kind);

static inline const struct warning *warning_list_at(const struct warning_list *list, guint index)
{
	return &g_array_index(list->items, struct warning, index);
}
