/*
 * Finds the row of a module's `.eh_frame` that covers an instruction: how to get the caller's
 * registers. It reads nothing outside the ranges that it is given, whatever they hold.
 */
#pragma once

#include "loader/elf_image.h"

struct cfi_tables {
	/** `.eh_frame_hdr`. */
	struct range index;
	/** Readable memory that holds `.eh_frame`. */
	struct range frames;
};

/** DWARF's numbers for the x86-64 registers that a walk needs by name. */
enum cfi_register {
	CFI_RBX = 3,
	CFI_RBP = 6,
	CFI_RSP = 7,
	CFI_R12 = 12,
	CFI_RETURN = 16,
	CFI_REGISTERS,
};

/** The CFA, or canonical frame address, is the caller's stack pointer. */
enum cfi_how {
	CFI_SAME,
	CFI_UNDEFINED,
	/** Saved at CFA + value. */
	CFI_AT_OFFSET,
	/** Equals CFA + value. */
	CFI_IS_OFFSET,
	/** Equals the register `source` + value. */
	CFI_IS_REGISTER,
	/** For these two, value is where the expression lies, from the start of `frames`. */
	CFI_AT_EXPRESSION,
	CFI_IS_EXPRESSION,
};

struct cfi_rule {
	uint8_t how;
	uint8_t source;
	int32_t value;
};

struct cfi_row {
	/** CFI_IS_REGISTER or CFI_IS_EXPRESSION. */
	struct cfi_rule cfa;
	struct cfi_rule registers[CFI_REGISTERS];
	/** The caller was interrupted: its address is an instruction's, not a return address. */
	bool is_signal_frame;
};

/** Where @index says that `.eh_frame` starts, or 0. */
uintptr_t cfi_frames_address(struct range index);

bool cfi_find_row(const struct cfi_tables *tables, uintptr_t instruction, struct cfi_row *row);

/** Whether a function with unwind data starts exactly at @address. */
bool cfi_starts_function(const struct cfi_tables *tables, uintptr_t address);

/** The bytes of @rule's expression, or an empty range. */
struct range cfi_expression(const struct cfi_tables *tables, struct cfi_rule rule);
