#include "analyzer/cli/options.h"

#include "analyzer/cli/command.h"

/* Of GOptionEntry. A GOptionContext does not show its own. */
static GArray *added;

void options_add(GOptionContext *context, const GOptionEntry *entries)
{
	added = added ?: g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
	g_option_context_add_main_entries(context, entries, NULL);
	for (; entries->long_name; entries++)
		g_array_append_val(added, *entries);
}

static bool entry_keeps_one_value(const GOptionEntry *entry)
{
	return entry->arg != G_OPTION_ARG_NONE && entry->arg != G_OPTION_ARG_CALLBACK &&
	       entry->arg != G_OPTION_ARG_STRING_ARRAY && entry->arg != G_OPTION_ARG_FILENAME_ARRAY;
}

static void dropped_values_tell(const GOptionEntry *entry, char **values)
{
	guint count = values && entry_keeps_one_value(entry) ? g_strv_length(values) : 0;

	for (guint i = 0; i + 1 < count; i++)
		if (!g_strv_contains((const char *const *)values + i + 1, values[i]))
			command_complain("warning: --%s takes one value, so '%s' is used and '%s' "
					 "is ignored",
					 entry->long_name, values[count - 1], values[i]);
}

/* Parses @words again, with options that keep every value. */
static void repeats_tell(GOptionContext *original, const GArray *entries, char ***words)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	g_autoptr(GArray) copies = g_array_copy((GArray *)entries);
	char ***values = g_new0(char **, entries->len);
	gboolean flag;

	for (guint i = 0; i < copies->len; i++) {
		GOptionEntry *copy = &g_array_index(copies, GOptionEntry, i);
		bool is_flag = copy->arg == G_OPTION_ARG_NONE || copy->flags & G_OPTION_FLAG_NO_ARG;

		copy->flags = 0;
		copy->arg = is_flag ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME_ARRAY;
		copy->arg_data = is_flag ? (void *)&flag : &values[i];
		g_option_context_add_main_entries(context, (GOptionEntry[]){*copy, {0}}, NULL);
	}
	g_option_context_set_strict_posix(context, g_option_context_get_strict_posix(original));
	g_option_context_parse_strv(context, words, NULL);
	for (guint i = 0; i < entries->len; i++) {
		dropped_values_tell(&g_array_index(entries, GOptionEntry, i), values[i]);
		g_strfreev(values[i]);
	}
	g_free(values);
}

bool options_parse(GOptionContext *context, int *argc, char ***argv, GError **error)
{
	g_autoptr(GArray) entries = g_steal_pointer(&added);
	g_auto(GStrv) words = g_strdupv(*argv);

	if (!g_option_context_parse(context, argc, argv, error))
		return false;
	repeats_tell(context, entries, &words);
	return true;
}
