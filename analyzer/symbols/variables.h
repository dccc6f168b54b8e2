/* A module's global, static and thread-local variables, by address. A name is right, or absent. */
#pragma once

#include "analyzer/symbols/symbolizer.h"

/** Strings live as long as the symbolizer. */
struct variable {
	/** Demangled. */
	const char *name;
	/** As the module's file numbers it. That of a thread-local one counts within their block.
	 */
	uint64_t address;
	bool is_thread_local;
	/** Where it is defined, or NULL and 0. Set by variable_table_place(). */
	const char *file;
	uint32_t line;
};

struct variable_table *variable_table_create(struct symbolizer *symbolizer,
					     const struct module *module);
void variable_table_destroy(struct variable_table *table);

/** Returns the variable whose symbol covers @address, or NULL. It lives as long as @table. */
struct variable *variable_table_find(struct variable_table *table, uint64_t address,
				     bool is_thread_local);

/** Looks @variable up in the debug data, all of which the first call reads. */
void variable_table_place(struct variable_table *table, struct variable *variable);
