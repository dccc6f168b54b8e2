/* All that could be found of one module: its files, symbols and DWARF, and what was lacking. */
#pragma once

#include "analyzer/symbols/dwarf_index.h"
#include "analyzer/symbols/file_search.h"
#include "analyzer/symbols/symbol_table.h"

/** As GDB has it. */
#define SIGNAL_FRAME_NAME "<signal handler called>"

/** A .dwo or .dwp file that gave a unit. */
struct split_use {
	uint64_t id;
	const struct split_file *source;
};

/** Any file may be NULL, and so may @dwarf. */
struct module_image {
	const struct module *module;
	struct file_search *search;
	GStringChunk *strings;

	struct elf_file *binary;
	struct elf_file *debug_file;
	struct elf_file *mini_debug_info;
	struct elf_file *supplement;
	/** Of struct split_use. */
	GArray *split_uses;
	struct symbol_table *symbols;
	/** By symbol, its interned name. */
	GHashTable *symbol_names;
	/** Of uint64_t: where the symbols say that signal handlers return to. */
	GArray *signal_returns;
	struct dwarf_index *dwarf;
	/** What to add to a location's address to get the file's. */
	uint64_t address_shift;

	struct search_log log;
	bool has_damaged_dwarf;
	bool lacks_supplement;
	bool lacks_split_units;
	/** Of the addresses resolved so far. */
	bool has_unnamed_frames;
	/** A function that had no line, or NULL. */
	const char *function_without_line;
};

/** Never fails. Borrows its arguments, and interns names and paths in @strings. */
struct module_image *module_image_create(const struct module *module, struct file_search *search,
					 GStringChunk *strings);
void module_image_destroy(struct module_image *image);

/** Appends to the empty @frames those of the instruction at the file's @address: at least one. */
void module_image_resolve(struct module_image *image, uint64_t address, GArray *frames);
