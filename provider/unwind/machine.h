/* What a walk needs to know of the processor: its registers, and what a call leaves behind. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "compiler.h"

#if defined(__aarch64__)

/** DWARF's numbers for the registers that a walk needs by name. x29 is the frame pointer. */
enum cfi_register {
	CFI_BP = 29,
	CFI_RETURN = 30,
	CFI_SP = 31,
	CFI_REGISTERS,
};

/** A call leaves its return address in x30, so a function that calls none need not save it. */
#define HAS_LINK_REGISTER true
#define INSTRUCTION_ALIGNMENT 4

/** Takes off the signature of pointer authentication. Without that feature it does nothing. */
ALWAYS_INLINE uintptr_t return_address_strip(uintptr_t word)
{
	register uintptr_t link __asm__("x30") = word;

	/* xpaclri, as the hint that assemblers for older processors take too. */
	__asm__("hint #7" : "+r"(link));
	return link;
}

/**
 * Where a walk starts: the frame of the function that names this. A frame record may lie anywhere
 * in its frame, so this is a copy with the caller's stack pointer. It lasts as long as its block.
 */
#define CALLER_FRAME()                                                               \
	((const void *)(const uintptr_t[]){*(uintptr_t *)__builtin_frame_address(0), \
					   (uintptr_t)__builtin_return_address(0),   \
					   (uintptr_t)__builtin_dwarf_cfa()})

ALWAYS_INLINE uintptr_t caller_frame_sp(const void *frame)
{
	return ((const uintptr_t *)frame)[2];
}

#else

/** DWARF's numbers for the x86-64 registers that a walk needs by name. */
enum cfi_register {
	CFI_BP = 6,
	CFI_SP = 7,
	CFI_RETURN = 16,
	CFI_REGISTERS,
};

#define HAS_LINK_REGISTER false
#define INSTRUCTION_ALIGNMENT 1

ALWAYS_INLINE uintptr_t return_address_strip(uintptr_t word)
{
	return word;
}

/** Where a walk starts: the frame record of the function that names this. */
#define CALLER_FRAME() __builtin_frame_address(0)

ALWAYS_INLINE uintptr_t caller_frame_sp(const void *frame)
{
	return (uintptr_t)frame + 2 * sizeof(uintptr_t);
}

#endif

/** A frame record is the caller's frame pointer, and then the return address. */
#define FRAME_RECORD_BYTES 16

ALWAYS_INLINE uintptr_t caller_frame_bp(const void *frame)
{
	return ((const uintptr_t *)frame)[0];
}

ALWAYS_INLINE uintptr_t caller_frame_return_address(const void *frame)
{
	return ((const uintptr_t *)frame)[1];
}
