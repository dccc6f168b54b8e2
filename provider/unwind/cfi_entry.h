/* Finds and parses the entry of unwind data (an FDE, with its CIE) for one function. */
#pragma once

#include "unwind/dwarf_reader.h"

struct cfi_sorted_entry {
	uintptr_t function;
	uintptr_t entry;
};

struct cfi_tables {
	/** `.eh_frame_hdr`, or empty. */
	struct range index;
	/** Readable memory that holds the entries. */
	struct range frames;
	/** Without @index: where the first entry is, and a sorted list of them or NULL. */
	uintptr_t first;
	struct cfi_sorted_entry *sorted;
	size_t sorted_count;
	/** `.debug_frame` is laid out a little differently, and its addresses lack the @bias. */
	bool is_debug_frame;
	uintptr_t bias;
};

struct cfi_entry {
	/** Where the FDE is. */
	uintptr_t address;
	struct range code;
	/** What to add to the addresses in it. */
	uintptr_t bias;
	uint64_t code_factor;
	uint64_t data_factor;
	uint8_t pointer_encoding;
	bool is_signal_frame;
	struct dwarf_reader common_program;
	struct dwarf_reader program;
};

bool cfi_entry_find(const struct cfi_tables *tables, uintptr_t instruction,
		    struct cfi_entry *entry);

/** Where @index says that `.eh_frame` starts, or 0. */
uintptr_t cfi_frames_address(struct range index);

bool cfi_covers(const struct cfi_tables *tables, uintptr_t instruction);

/** Whether a function with unwind data starts exactly at @address. */
bool cfi_starts_function(const struct cfi_tables *tables, uintptr_t address);

/** Parses the first usable FDE from *@at on, and moves @at past it. False if there is none. */
bool cfi_entry_next(const struct cfi_tables *tables, uintptr_t *at, struct cfi_entry *entry);

/** Reads a pointer in one of the DW_EH_PE encodings. */
uintptr_t cfi_read_pointer(struct dwarf_reader *reader, uint8_t encoding);
