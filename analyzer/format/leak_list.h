/* What is leaked, and what keeps the rest, in words. */
#pragma once

#include "analyzer/format/format.h"

/** Prints the line that divides unfreed memory into its classes, if there is a census. */
void leak_list_print_totals(FILE *out, const struct report *report);

/** Print the sections LEAKED and KEPT BY, where they have anything. */
void leak_list_print_leaked(FILE *out, const struct report *report,
			    const struct format_options *options);
void leak_list_print_keepers(FILE *out, const struct report *report,
			     const struct format_options *options);

/** Appends "g_sessions (server.cpp:12)". */
void leak_list_append_keeper(GString *text, const struct root_keeper *keeper);
/** Appends ", through std::map", or nothing for blocks that the keeper points to itself. */
void leak_list_append_way(GString *text, const struct report *report,
			  const struct kept_blocks *holding);

/** The notes on what the runtimes keep, and on how to get a census. */
bool leak_list_has_notes(const struct report *report);
void leak_list_print_notes(FILE *out, const struct report *report);
