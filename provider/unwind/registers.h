/* A frame's registers by their DWARF numbers, and where the first frame's come from. */
#pragma once

#include <ucontext.h>

#include "unwind/machine.h"

struct registers {
	uint64_t values[CFI_REGISTERS];
	/** Bit N is set where register N's value is known. */
	uint32_t known;
	/** The frame's return address. For an interrupted frame, its instruction's address plus 1.
	 */
	uintptr_t address;
};

#if defined(__aarch64__)

static inline void registers_from_context(struct registers *registers, const ucontext_t *context)
{
	for (unsigned i = 0; i < CFI_SP; i++)
		registers->values[i] = context->uc_mcontext.regs[i];
	registers->values[CFI_SP] = context->uc_mcontext.sp;
	registers->known = UINT32_MAX;
	registers->address = context->uc_mcontext.pc + 1;
}

/** The registers that a callee preserves, as they are inside the function that this is part of. */
ALWAYS_INLINE void registers_from_here(struct registers *registers)
{
	__asm__ volatile("stp x19, x20, [%1, 8*19]\n"
			 "stp x21, x22, [%1, 8*21]\n"
			 "stp x23, x24, [%1, 8*23]\n"
			 "stp x25, x26, [%1, 8*25]\n"
			 "stp x27, x28, [%1, 8*27]\n"
			 "stp x29, x30, [%1, 8*29]\n"
			 "mov %0, sp\n"
			 "str %0, [%1, 8*31]\n"
			 "adr %0, . + 1\n"
			 : "=&r"(registers->address)
			 : "r"(registers->values)
			 : "memory");
	registers->known = UINT32_MAX << 19;
}

#elif defined(__x86_64__)

static inline void registers_from_context(struct registers *registers, const ucontext_t *context)
{
	static const uint8_t saved_as[CFI_REGISTERS] = {
		REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
		REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
	};

	for (unsigned i = 0; i < CFI_REGISTERS; i++)
		registers->values[i] = context->uc_mcontext.gregs[saved_as[i]];
	registers->known = (1U << CFI_REGISTERS) - 1;
	registers->address = registers->values[CFI_RETURN] + 1;
}

/** The registers that a callee preserves, as they are inside the function that this is part of. */
ALWAYS_INLINE void registers_from_here(struct registers *registers)
{
	__asm__ volatile("mov %%rbx, 8*3(%1)\n"
			 "mov %%rbp, 8*6(%1)\n"
			 "mov %%rsp, 8*7(%1)\n"
			 "mov %%r12, 8*12(%1)\n"
			 "mov %%r13, 8*13(%1)\n"
			 "mov %%r14, 8*14(%1)\n"
			 "mov %%r15, 8*15(%1)\n"
			 "0: lea 0b+1(%%rip), %0\n"
			 : "=a"(registers->address)
			 : "D"(registers->values)
			 : "memory");
	/* rbx, and r12 to r15. */
	registers->known = 1U << CFI_BP | 1U << CFI_SP | 1U << 3 | 0xfU << 12;
}

#endif
