/*
 * Finds the row of unwind data that covers an instruction: how to get the caller's
 * registers. It reads nothing outside the ranges that it is given, whatever they hold.
 */
#pragma once

#include "unwind/cfi_entry.h"
#include "unwind/machine.h"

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

bool cfi_find_row(const struct cfi_tables *tables, uintptr_t instruction, struct cfi_row *row);

/** The bytes of @rule's expression, or an empty range. */
struct range cfi_expression(const struct cfi_tables *tables, struct cfi_rule rule);
