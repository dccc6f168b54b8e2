/*
 * GLib keeps only the last value of an option that takes one, and says nothing. Scripts rely on
 * that to override a default, so it stays, with a warning. Each command parses through these two.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/** As g_option_context_add_main_entries(). */
void options_add(GOptionContext *context, const GOptionEntry *entries);

/** As g_option_context_parse(), with the entries added since the last call. *@argv ends with NULL.
 */
bool options_parse(GOptionContext *context, int *argc, char ***argv, GError **error);
