/* The function symbols of a module, gathered from all of its files. */
#pragma once

#include "analyzer/symbols/elf_file.h"

struct symbol {
	/** As in the file, which owns it. */
	const char *name;
	uint64_t address;
	uint64_t size;
	/** Whether other modules can link against it. */
	bool is_exported;
	bool is_local;
	/** Kept only for programs that were linked against an older version. */
	bool is_obsolete;
	/** An IFUNC: the code at @address only picks the implementation. */
	bool is_indirect;
};

struct symbol_table *symbol_table_create(void);
void symbol_table_destroy(struct symbol_table *table);

/** Adds the functions in .symtab and .dynsym. @file must outlive @table. */
void symbol_table_add_file(struct symbol_table *table, const struct elf_file *file);

/** Sorts the symbols by address, which the first look-up would otherwise do. */
void symbol_table_index(struct symbol_table *table);

/** Returns the @count symbols whose size covers @address, which are names of the same code. */
const struct symbol *symbol_table_aliases(struct symbol_table *table, uint64_t address,
					  size_t *count);

/** Returns the symbol whose size covers @address, or NULL. Of aliases, the most public one. */
const struct symbol *symbol_table_find(struct symbol_table *table, uint64_t address);

/** Whether @address follows the start of one of the toolchain's stubs, which have no size. */
bool symbol_table_is_in_stub(const struct symbol_table *table, uint64_t address);

/** Returns every symbol, aliases and repeats too, in no order. */
const struct symbol *symbol_table_all(const struct symbol_table *table, size_t *count);
