/*
 * Decodes x86-64 code just far enough to find each instruction's end and the address in it. Without
 * that, a probe would count each pass of a loop through a function's entry as a call.
 *
 * Capstone 4 does not know all of the instructions in glibc, and one wrong length spoils those
 * after it. Zydis does, but it would be one more library for every command to load, for the sake
 * of probes alone. A test holds this decoder to objdump.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum instruction_kind {
	INSTRUCTION_OTHER,
	/** To its target, perhaps only on a condition. Never a call. */
	INSTRUCTION_JUMP,
	/** Its target, unless 0, is the table of addresses that it reads. */
	INSTRUCTION_INDIRECT_JUMP,
	/** Puts its target in a register: a `lea` from rip, or a `mov` of a constant. */
	INSTRUCTION_CONSTANT,
};

struct instruction {
	enum instruction_kind kind;
	size_t length;
	uint64_t target;
	/** Whether the next instruction can never follow it. */
	bool ends_flow;
};

/** Decodes the first of @size @bytes at @address. Returns false if they are no instruction. */
bool instruction_decode(const uint8_t *bytes, size_t size, uint64_t address,
			struct instruction *instruction);
