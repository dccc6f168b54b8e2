#include "analyzer/base/warning_list.h"

#include <string.h>

static void warning_clear(void *item)
{
	struct warning *warning = item;

	g_free(warning->kind);
	g_free(warning->message);
}

void warning_list_init(struct warning_list *list)
{
	list->items = g_array_new(FALSE, FALSE, sizeof(struct warning));
	g_array_set_clear_func(list->items, warning_clear);
}

void warning_list_deinit(struct warning_list *list)
{
	g_clear_pointer(&list->items, g_array_unref);
}

void warning_list_add(struct warning_list *list, const char *kind, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	for (guint i = 0; i < list->items->len; i++) {
		const struct warning *other = warning_list_at(list, i);

		if (!strcmp(other->kind, kind) && !strcmp(other->message, message))
			return;
	}

	struct warning warning = {g_strdup(kind), g_steal_pointer(&message)};

	g_array_append_val(list->items, warning);
}

bool warning_list_has(const struct warning_list *list, const char *kind)
{
	for (guint i = 0; i < list->items->len; i++)
		if (!strcmp(warning_list_at(list, i)->kind, kind))
			return true;
	return false;
}
