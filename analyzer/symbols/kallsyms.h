/* A copy of /proc/kallsyms. It gives no sizes, so a function ends where the next symbol starts. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/** In a trace's top folder. Readers also take it with `.xz` or `.gz`. */
#define KALLSYMS_FILE_NAME "kallsyms"

struct kernel_symbol {
	uint64_t address;
	/** One past its last byte. Equal to @address unless it is a function. */
	uint64_t end;
	const char *name;
	/** "[kernel]", or a module's name in brackets. */
	const char *module;
	char type;
};

struct kallsyms {
	GBytes *text;
	/** Of struct kernel_symbol, one per address, sorted. */
	GArray *symbols;
	/** Every address was 0, as kptr_restrict makes them. */
	bool is_zeroed;
	/** Written by kallsyms_save(), and so from the boot of the trace that holds it. */
	bool is_saved;
};

typedef struct kallsyms Kallsyms;

/** Returns the file of symbols in the trace at @folder, which the caller frees, or NULL. */
char *kallsyms_path_in(const char *folder);

/** Reads a plain, gzip or xz file, in any order. */
struct kallsyms *kallsyms_load(const char *path, GError **error);
void kallsyms_destroy(struct kallsyms *kallsyms);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Kallsyms, kallsyms_destroy)

/** Returns the function that holds @address, or NULL. */
const struct kernel_symbol *kallsyms_find(const struct kallsyms *kallsyms, uint64_t address);

bool kernel_symbol_is_in_module(const struct kernel_symbol *symbol);

/**
 * Writes to @path the functions that hold @addresses or the bytes just before them, with their
 * ends, so that it names those as @kallsyms does. Fails if @kallsyms is zeroed.
 */
bool kallsyms_save(const struct kallsyms *kallsyms, const uint64_t *addresses, size_t count,
		   const char *path, GError **error);
