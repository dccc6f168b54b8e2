#include <string.h>

#include "unwind/instructions.h"

#define DIRECT_CALL_BYTES 5
#define MAX_INDIRECT_CALL_BYTES 7
#define MAX_FUNCTION_BYTES (64 * 1024)
/* Compilers schedule a few other instructions between the two of a prologue. */
#define MAX_PROLOGUE_GAP 32

#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define HAS(code, address, bytes) has_bytes(code, address, bytes, sizeof(bytes) - 1)

static bool has_bytes(struct range code, uintptr_t address, const char *bytes, size_t size)
{
	return range_has(code, address) && size <= code.end - address &&
	       !memcmp((const void *)address, bytes, size);
}

/* Whether the @length bytes at @at are opcode 0xff with operation 2, and all of its operand. */
static bool is_indirect_call(const uint8_t *at, unsigned length)
{
	unsigned mode = at[1] >> 6, base = at[1] & 7;
	bool has_index = mode != 3 && base == 4;

	if (at[0] != 0xff || (at[1] >> 3 & 7) != 2 || (has_index && length < 3))
		return false;
	if (has_index)
		base = at[2] & 7;
	return length == 2U + has_index + (mode == 2 || (mode == 0 && base == 5) ? 4 : mode == 1);
}

bool instructions_call_before(struct range code, uintptr_t return_address, uintptr_t *target)
{
	uintptr_t room = range_has(code, return_address - 1) ? return_address - code.start : 0;
	bool is_indirect = false;
	int32_t distance;

	*target = 0;
	for (unsigned length = 2; length <= MAX_INDIRECT_CALL_BYTES && length <= room; length++)
		is_indirect |= is_indirect_call((const uint8_t *)return_address - length, length);
	if (!room || !HAS(code, return_address - DIRECT_CALL_BYTES, "\xe8"))
		return is_indirect;
	memcpy(&distance, (const char *)return_address - sizeof(distance), sizeof(distance));
	/* 0xe8 also ends instructions that may come before an indirect call. */
	if (!is_indirect || range_has(code, return_address + distance))
		*target = return_address + distance;
	return true;
}

bool instructions_are_stub(struct range code, uintptr_t address)
{
	address += HAS(code, address, ENDBR64) ? 4 : 0;
	/* mold first puts the entry's number in r11. */
	address += HAS(code, address, "\x41\xbb") ? 6 : 0;
	return HAS(code, address, "\xff\x25") || HAS(code, address, "\xf2\xff\x25");
}

bool instructions_set_frame_pointer(struct range code, uintptr_t address)
{
	uintptr_t at = address;

	/* mov %rsp, %rbp, in its two encodings. */
	while (!HAS(code, at, "\x48\x89\xe5") && !HAS(code, at, "\x48\x8b\xec"))
		if (!range_has(code, --at) || address - at > MAX_FUNCTION_BYTES)
			return false;
	/* After `sub $N, %rsp` it takes the address of a local. After `push %rbp` it is a prologue.
	 */
	for (unsigned gap = 1; gap <= MAX_PROLOGUE_GAP; gap++) {
		if (HAS(code, at - gap, "\x48\x83\xec") || HAS(code, at - gap, "\x48\x81\xec"))
			return false;
		if (HAS(code, at - gap, "\x55"))
			return true;
	}
	return false;
}

/* CPython's for perf, up to 3.13: sub $8, %rsp; call *%rcx; add $8, %rsp; ret. */
bool instructions_are_trampoline(struct range code, uintptr_t return_address)
{
	return HAS(code, return_address - 6, "\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3");
}

/* It first fetches its stack pointer from -16(%rbp): into rsp, or in later versions into rcx. */
bool instructions_resume_interpreter(struct range code, uintptr_t address)
{
	return HAS(code, address, "\x48\x8b\x65\xf0\x48\xc7\x45\xf0") ||
	       HAS(code, address, "\x48\x8b\x4d\xf0\x48\x8d\x64\xcd");
}

/* The C library has that code, with unwind data. */
bool instructions_return_from_signal(struct range code, uintptr_t address)
{
	(void)code;
	(void)address;
	return false;
}
