/*
 * Another process's memory and modules, as they were at one moment. A module is read from its file
 * where that still matches, and otherwise from memory: a service outlives upgrades of its libc.
 */
#pragma once

#include <elfutils/libdwfl.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct remote_range {
	uint64_t start, end;
};

static inline bool remote_range_has(struct remote_range range, uint64_t address)
{
	return range.start <= address && address < range.end;
}

struct remote_mapping {
	struct remote_range range;
	uint64_t offset, inode;
	bool is_executable;
	/** Points into the process's `maps`. Empty for anonymous memory. */
	const char *path;
};

struct remote_symbol {
	const char *name;
	struct remote_range range;
};

struct remote_module {
	struct remote_range range;
	const char *path;
	Dwfl_Module *dwfl;
	Elf *elf;
	/** What @elf is made from, if not from a file. */
	char *image;
	/** Of struct remote_symbol: the functions and variables that it exports. */
	GArray *symbols;
};

struct remote_process {
	pid_t pid;
	/** The thread whose files below /proc stand for the process. */
	pid_t view;
	/** Its `mem`. */
	int memory;
	char *maps;
	/** Of struct remote_mapping. */
	GArray *mappings;
	/** Of struct remote_module *. */
	GPtrArray *modules;
	Dwfl *dwfl;
	const struct remote_module *libc, *loader;
};

typedef struct remote_process RemoteProcess;

/** Changes nothing in the process. Fails unless it is an x86-64 program with a shared glibc. */
struct remote_process *remote_process_open(pid_t pid, GError **error);
void remote_process_close(struct remote_process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RemoteProcess, remote_process_close)

/** False once the process has ended, or has started another program. */
bool remote_process_is_current(const struct remote_process *process);

bool remote_read(const struct remote_process *process, uint64_t address, void *data, size_t bytes);
/** Writes even to code, as a debugger does. */
bool remote_write(const struct remote_process *process, uint64_t address, const void *data,
		  size_t bytes);

/** These return NULL if there is none. */
const struct remote_mapping *remote_mapping_at(const struct remote_process *process,
					       uint64_t address);
const struct remote_symbol *remote_symbol_find(const struct remote_module *module,
					       const char *name);

/** The address of what @module exports as @name, or 0. */
uint64_t remote_address(const struct remote_module *module, const char *name);

/** Whether it is the provider or a guest. */
bool remote_module_is_ustacks(const struct remote_module *module);
