/* Finds and parses the entry of `.eh_frame` (an FDE, with its CIE) for one function. */
#pragma once

#include "unwind/cfi.h"
#include "unwind/dwarf_reader.h"

struct cfi_entry {
	struct range code;
	uint64_t code_factor;
	uint64_t data_factor;
	uint8_t pointer_encoding;
	bool is_signal_frame;
	struct dwarf_reader common_program;
	struct dwarf_reader program;
};

bool cfi_entry_find(const struct cfi_tables *tables, uintptr_t instruction,
		    struct cfi_entry *entry);

/** Reads a pointer in one of the DW_EH_PE encodings. */
uintptr_t cfi_read_pointer(struct dwarf_reader *reader, uint8_t encoding);
