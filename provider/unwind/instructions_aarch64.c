#include "unwind/instructions.h"

#define MAX_FUNCTION_BYTES (64 * 1024)

/* Returns 0, which is no instruction, outside @code. */
static uint32_t instruction_at(struct range code, uintptr_t address)
{
	return address % 4 == 0 && range_has(code, address) && range_has(code, address + 3)
		       ? *(const uint32_t *)address
		       : 0;
}

bool instructions_call_before(struct range code, uintptr_t return_address, uintptr_t *target)
{
	uint32_t call = instruction_at(code, return_address - 4);
	bool is_bl = (call & 0xfc000000) == 0x94000000;

	*target = is_bl ? return_address - 4 + ((int32_t)(call << 6) >> 4) : 0;
	/* blr, and its forms that authenticate the target. */
	return is_bl || (call & 0xfffffc1f) == 0xd63f0000 || (call & 0xfefff800) == 0xd63f0800;
}

bool instructions_are_stub(struct range code, uintptr_t address)
{
	/* An optional `bti c`, then `adrp x16`. */
	address += instruction_at(code, address) == 0xd503245f ? 4 : 0;
	return (instruction_at(code, address) & 0x9f00001f) == 0x90000010;
}

/* str or stp of x30, at an offset from sp. */
static bool saves_link_register(uint32_t instruction)
{
	bool is_first = (instruction & 0x3ff) == (31 << 5 | 30);
	bool is_second = (instruction & 0x7fe0) == (30 << 10 | 31 << 5);

	return ((instruction & 0xfec00000) == 0xf8000000 && is_first) ||
	       ((instruction & 0xfe400000) == 0xa8000000 && (is_first || is_second));
}

/* Every function that calls saves x30, and one with a frame pointer then does `add x29, sp, #N`. */
bool instructions_set_frame_pointer(struct range code, uintptr_t address)
{
	for (uintptr_t at = address & -4; range_has(code, at) && address - at <= MAX_FUNCTION_BYTES;
	     at -= 4) {
		if ((instruction_at(code, at) & 0xffc003ff) == 0x910003fd)
			return true;
		if (saves_link_register(instruction_at(code, at)))
			break;
	}
	return false;
}

/* CPython's has a frame record here. */
bool instructions_are_trampoline(struct range code, uintptr_t return_address)
{
	(void)code;
	(void)return_address;
	return false;
}

/* It first fetches its stack pointer: `ldur x20, [x29, #-16]`, or in later versions into x8. */
bool instructions_resume_interpreter(struct range code, uintptr_t address)
{
	uint32_t load = instruction_at(code, address);

	return load == 0xf85f03b4 || load == 0xf85f03a8;
}

bool instructions_return_from_signal(struct range code, uintptr_t address)
{
	/* mov x8, #SYS_rt_sigreturn; svc #0 */
	return instruction_at(code, address) == 0xd2801168 &&
	       instruction_at(code, address + 4) == 0xd4000001;
}
