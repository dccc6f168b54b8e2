#include "unwind/walk_full.h"

#include "base/system.h"
#include "unwind/cfi_step.h"
#include "unwind/module_tables.h"
#include "unwind/rule_cache.h"

#define PAGE_BYTES ((uintptr_t)4096)

struct readable {
	struct range stack;
	/* The last page outside it that was found readable. */
	uintptr_t page;
};

static bool word_read(uintptr_t address, uint64_t *word, void *data)
{
	struct readable *readable = data;

	if (address % sizeof(*word))
		return false;
	if (!range_has(readable->stack, address) && (address & -PAGE_BYTES) != readable->page) {
		if (!address_is_readable(address))
			return false;
		readable->page = address & -PAGE_BYTES;
	}
	*word = *(const uint64_t *)address;
	return true;
}

static void registers_from_context(struct registers *registers, const ucontext_t *context)
{
	static const uint8_t saved_as[CFI_REGISTERS] = {
		REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
		REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
	};

	for (unsigned i = 0; i < CFI_REGISTERS; i++)
		registers->values[i] = context->uc_mcontext.gregs[saved_as[i]];
	registers->known = (1U << CFI_REGISTERS) - 1;
}

/* The registers that a callee preserves, as they are inside the function that this is part of. */
ALWAYS_INLINE void registers_from_here(struct registers *registers)
{
	__asm__ volatile("mov %%rbx, 8*3(%0)\n"
			 "mov %%rbp, 8*6(%0)\n"
			 "mov %%rsp, 8*7(%0)\n"
			 "mov %%r12, 8*12(%0)\n"
			 "mov %%r13, 8*13(%0)\n"
			 "mov %%r14, 8*14(%0)\n"
			 "mov %%r15, 8*15(%0)\n"
			 "0: lea 0b(%%rip), %%rax\n"
			 "mov %%rax, 8*16(%0)\n"
			 :
			 : "D"(registers->values)
			 : "rax", "memory");
	registers->known =
		1U << CFI_RBX | 1U << CFI_RBP | 1U << CFI_RSP | 0xfU << CFI_R12 | 1U << CFI_RETURN;
}

/* Moves @registers to the caller of the frame at @return_address, or says why it cannot. */
static bool frame_leave(struct walk_list *list, uintptr_t return_address, struct readable *readable,
			struct registers *registers)
{
	const struct loaded_module *module = module_at(return_address - 1);
	struct cfi_tables tables = module ? module_tables(module) : (struct cfi_tables){0};
	struct cfi_memory memory = {word_read, readable};
	struct cfi_row row;

	if (!module || !cfi_find_row(&tables, return_address - 1, &row)) {
		list->stop = WIRE_STOP_NO_UNWIND_INFO;
		return false;
	}
	if (!cfi_step(&tables, &row, &memory, registers)) {
		list->stop = WIRE_STOP_BAD_STACK;
		return false;
	}
	if (row.is_signal_frame) {
		registers->values[CFI_RETURN]++;
		list->interrupted = true;
	}
	return true;
}

NOINLINE bool walk_full(struct walker *walker, const ucontext_t *context, uint32_t max_depth)
{
	struct walk_list list = {.walker = walker, .max_depth = max_depth};
	struct registers registers = {0};

	if (context)
		registers_from_context(&registers, context);
	else
		registers_from_here(&registers);
	/* From an instruction's address to the return address of a call there. */
	registers.values[CFI_RETURN]++;

	uintptr_t sp = registers.values[CFI_RSP];
	struct readable readable = {{sp, stack_bounds_limit(&walker->bounds, sp)}, 1};

	for (uintptr_t address; (address = registers.values[CFI_RETURN]);) {
		if (!rule_tag(address)) {
			list.stop = WIRE_STOP_BAD_STACK;
			break;
		}

		rule_t rule = rule_find(address);

		if (!walk_list_add(&list, address, rule_role(rule)) ||
		    rule_kind(rule) == RULE_OUTERMOST ||
		    !frame_leave(&list, address, &readable, &registers))
			break;
	}
	return walk_list_finish(&list);
}

bool walker_may_be_below_hook(struct walker *walker)
{
	walk_full(walker, NULL, WIRE_MAX_DEPTH);
	return walker->may_be_below_hook;
}
