/* Applies a row of unwind data to a frame's registers, DWARF expressions included. */
#pragma once

#include "unwind/cfi.h"
#include "unwind/registers.h"

/** Reads the word at @address, or returns false where that would not be safe. */
typedef bool (*word_reader)(uintptr_t address, uint64_t *word, void *data);

struct cfi_memory {
	word_reader read;
	void *data;
};

/** Replaces @registers with the caller's. Fails if its stack pointer or address is unknown. */
bool cfi_step(const struct cfi_tables *tables, const struct cfi_row *row,
	      const struct cfi_memory *memory, struct registers *registers);

/** The DW_OP codes that the fast walk also recognises. */
enum {
	DWARF_OP_DEREF = 0x06,
	DWARF_OP_BREG0 = 0x70,
};
