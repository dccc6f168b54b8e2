#include "unwind/walk_full.h"

#include <signal.h>

#include "base/system.h"
#include "unwind/call_site.h"
#include "unwind/cfi_step.h"
#include "unwind/extra_tables.h"
#include "unwind/frame_pointer.h"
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

/* The kernel's frame starts with the signal's details, and then has the interrupted context. */
static bool signal_frame_leave(struct walk_list *list, struct registers *registers)
{
	const ucontext_t *context =
		(const ucontext_t *)(registers->values[CFI_SP] + sizeof(siginfo_t));
	uintptr_t saved = (uintptr_t)&context->uc_mcontext;

	if (!address_is_readable(saved) ||
	    !address_is_readable(saved + sizeof(registers->values) + 8)) {
		list->stop = WIRE_STOP_BAD_STACK;
		return false;
	}
	registers_from_context(registers, context);
	list->interrupted = true;
	return true;
}

/* Makes @row say what the frame pointer does, if it can be trusted. */
static bool row_from_frame_pointer(struct walker *walker, const struct registers *registers,
				   struct cfi_row *row)
{
	rule_t rule =
		frame_pointer_rule(&walker->bounds, registers->address, registers->values[CFI_SP],
				   registers->known >> CFI_BP & 1 ? registers->values[CFI_BP] : 0);

	*row = (struct cfi_row){.cfa = {CFI_IS_REGISTER,
					rule_kind(rule) == RULE_BP ? CFI_BP : CFI_SP,
					rule_size(rule)}};
	/* Nothing says where such a function has saved the other registers. */
	for (unsigned i = 0; i < CFI_REGISTERS && rule_kind(rule) == RULE_BP; i++)
		row->registers[i].how = i == CFI_SP ? CFI_SAME : CFI_UNDEFINED;
	row->registers[CFI_RETURN] = (struct cfi_rule){CFI_AT_OFFSET, 0, -rule_return_offset(rule)};
	if (rule_bp_offset(rule))
		row->registers[CFI_BP] = (struct cfi_rule){CFI_AT_OFFSET, 0, -rule_bp_offset(rule)};
	return rule_kind(rule) == RULE_BP || rule_kind(rule) == RULE_SP;
}

/* Moves @registers to the caller of their frame, which has @rule, or says why it cannot. */
static bool frame_leave(struct walk_list *list, rule_t rule, struct readable *readable,
			struct registers *registers)
{
	uintptr_t call = registers->address - 1;
	struct cfi_memory memory = {word_read, readable};
	struct cfi_tables tables = {0};
	struct cfi_row row;

	if (HAS_LINK_REGISTER &&
	    (rule_kind(rule) == RULE_COMPLEX || rule_kind(rule) == RULE_UNCHECKED) &&
	    call_site_anywhere(registers->address).kind == CALL_FROM_KERNEL)
		return signal_frame_leave(list, registers);

	bool has_row = rule_kind(rule) == RULE_UNCHECKED
			       ? row_from_frame_pointer(list->walker, registers, &row)
			       : tables_find(module_at(call), call, &tables) &&
					 cfi_find_row(&tables, call, &row);

	if (!has_row) {
		list->stop = WIRE_STOP_NO_UNWIND_INFO;
		return false;
	}
	if (!cfi_step(&tables, &row, &memory, registers)) {
		list->stop = WIRE_STOP_BAD_STACK;
		return false;
	}
	list->interrupted |= row.is_signal_frame;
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

	uintptr_t sp = registers.values[CFI_SP];
	struct readable readable = {{sp, stack_bounds_limit(&walker->bounds, sp)}, 1};

	for (uintptr_t address; (address = registers.address);) {
		if (!rule_tag(address)) {
			list.stop = WIRE_STOP_BAD_STACK;
			break;
		}

		rule_t rule = rule_find(address);

		if (!walk_list_add(&list, address, rule_role(rule)) ||
		    rule_kind(rule) == RULE_OUTERMOST ||
		    !frame_leave(&list, rule, &readable, &registers))
			break;
	}
	return walk_list_finish(&list);
}

bool walker_may_be_below_hook(struct walker *walker)
{
	walk_full(walker, NULL, WIRE_MAX_DEPTH);
	return walker->may_be_below_hook;
}
