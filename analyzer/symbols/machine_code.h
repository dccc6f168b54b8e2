/* What a module's code shows that its symbols do not. Only x86-64 code shows anything. */
#pragma once

#include "analyzer/symbols/symbol_table.h"

/** Whether the function at @entry can jump back to there, so that one call passes it often. */
bool machine_code_loops_to_entry(const struct elf_file *binary, struct symbol_table *symbols,
				 uint64_t entry);

/** Returns the constants, of uint64_t, that @function loads: among them all addresses it takes. */
GArray *machine_code_constants(const struct elf_file *binary, const struct symbol *function);

/** Whether the code at @address is that to which signal handlers return. */
bool machine_code_returns_from_signal(const struct elf_file *binary, uint64_t address);
