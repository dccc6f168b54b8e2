/* What the census needs from the file of a loaded module. Many processes share one. */
#pragma once

#include <elfutils/libdw.h>

#include "analyzer/symbols/elf_file.h"

/** Symbols of glibc's. Those named `_thread_db_*` describe its private structures to debuggers. */
enum libc_symbol {
	LIBC_EXIT,
	LIBC_LOADER_GLOBALS,
	LIBC_DESCRIPTOR_BYTES,
	LIBC_DESCRIPTOR_LIST,
	LIBC_USED_STACKS,
	LIBC_USER_STACKS,
	LIBC_TLS_MODULE_ID,
	LIBC_TLS_OFFSET,
	LIBC_SYMBOL_COUNT,
};

struct module_file {
	struct elf_file *elf;
	/** NULL if it has no unwind data. */
	Dwarf_CFI *cfi;
	/** 0 where the file does not define one. */
	GElf_Sym libc_symbols[LIBC_SYMBOL_COUNT];
	/** Whether it calls an allocator by a name that the tracer does not stand in for. */
	bool allocates_unseen;
	bool asks_usable_size;
	bool calls_pvalloc;
};

/** Takes @elf. */
struct module_file *module_file_create(struct elf_file *elf);
void module_file_destroy(struct module_file *file);
