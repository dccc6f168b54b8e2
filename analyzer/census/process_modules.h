/* The modules that a stopped process has loaded, from the loader's list and their own headers. */
#pragma once

#include "analyzer/census/module_file.h"
#include "analyzer/census/process_memory.h"

struct process_module {
	/** Its region's. */
	const char *path;
	/** Lower-case hexadecimal, or "". */
	char *build_id;
	/** The address of its `struct link_map`. */
	uint64_t link_map;
	uint64_t bias;
	uint64_t start;
	uint64_t end;
	uint64_t tls_bytes;
	/** NULL if its file has gone, or has been replaced. */
	const struct module_file *file;
};

struct process_modules {
	struct process_memory *memory;
	/** Of struct process_module, by address. */
	GArray *list;
	/** Any may be NULL. The allocator is one other than libc. */
	const struct process_module *libc;
	const struct process_module *tracer;
	const struct process_module *allocator;
};

/** Returns a cache of files for process_modules_init(), which empties it when it has grown large.
 */
GHashTable *module_files_create(void);

/** @loader_state is the address of `_r_debug`. Sets neither `tracer` nor `allocator`. */
void process_modules_init(struct process_modules *modules, struct process_memory *memory,
			  uint64_t loader_state, GHashTable *files);
void process_modules_deinit(struct process_modules *modules);

static inline const struct process_module *process_module_at(const struct process_modules *modules,
							     guint index)
{
	return &g_array_index(modules->list, struct process_module, index);
}

/** Returns the module that holds @address, or NULL. */
const struct process_module *process_modules_find(const struct process_modules *modules,
						  uint64_t address);

/** As a census has it: the place in the list plus one, or 0 for NULL. */
static inline uint32_t process_module_number(const struct process_modules *modules,
					     const struct process_module *module)
{
	return module ? module - process_module_at(modules, 0) + 1 : 0;
}

/** Returns the address of a symbol of libc's, or 0. */
uint64_t process_modules_libc_address(const struct process_modules *modules,
				      enum libc_symbol symbol);

/** Returns the size or the offset that a `_thread_db_*` symbol describes, or 0. */
uint32_t process_modules_libc_layout(const struct process_modules *modules,
				     enum libc_symbol symbol);
