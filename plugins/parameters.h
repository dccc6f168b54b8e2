/* What the plugin's components share: checking parameters, the symbol options, and errors. */
#pragma once

#include <babeltrace2/babeltrace.h>

#include "analyzer/symbols/symbolizer.h"

enum parameter_type {
	/** A `char *`. */
	PARAMETER_STRING,
	/** A NULL-terminated `char **`, from one string or an array of them. */
	PARAMETER_STRINGS,
	PARAMETER_BOOL,
	/** An `unsigned`. */
	PARAMETER_COUNT,
};

struct parameter {
	const char *name;
	enum parameter_type type;
	/** Where its value goes, if it is given. The caller frees strings, after a failure too. */
	void *value;
};

/** The parameters that say where symbols are. Starts zeroed. */
struct symbol_parameters {
	char **debug_dirs;
	char *sysroot;
	char *kallsyms;
	bool debuginfod;
	unsigned debuginfod_timeout_s;
	/** The recordings that streams have come from, NULL-terminated; or NULL. */
	GPtrArray *trace_dirs;
};

#define SYMBOL_PARAMETERS_HELP                                                                    \
	"  debug-dir=DIR or [DIR, ...]  search for binaries and debug files by build ID\n"        \
	"  sysroot=DIR                  look for the trace's paths below DIR\n"                   \
	"  kallsyms=FILE                name kernel addresses from this copy of /proc/kallsyms\n" \
	"  debuginfod=BOOL              download debug files from the servers in "                \
	"DEBUGINFOD_URLS\n"                                                                       \
	"  debuginfod-timeout=SECONDS   give up on a download after this long\n"

/**
 * Reads the map @given into @symbols and into a component's own @table, which ends with a NULL
 * name. Fails on any other name, on a wrong type, and on a path that cannot be read.
 */
bool parameters_read(const bt_value *given, const struct parameter *table,
		     struct symbol_parameters *symbols, GError **error);

void symbol_parameters_deinit(struct symbol_parameters *symbols);

/** If @message begins a stream of a recording, lets later symbolizers use the files saved in it. */
void symbol_parameters_note(struct symbol_parameters *symbols, const bt_message *message);

struct symbolizer *symbol_parameters_symbolizer(const struct symbol_parameters *symbols,
						GError **error);

/** Hands @error to Babeltrace, as a cause from the component @self. */
void component_fail(bt_self_component *self, const GError *error);
