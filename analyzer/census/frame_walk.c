#include "analyzer/census/frame_walk.h"

#include <dwarf.h>

#define MAX_FRAMES 100000

struct frame_walker {
	struct frame_walk *walk;
	struct process_memory *memory;
	uint64_t registers[REGISTER_COUNT];
	/** Where each register's content was loaded from, or 0. */
	uint64_t slots[REGISTER_COUNT];
	uint64_t pc;
	bool is_interrupted;
	uint64_t cfa;
};

/* Knows what compilers write for a frame. Sets *@is_address unless the result is the value. */
static bool rule_evaluate(struct frame_walker *walker, const Dwarf_Op *ops, size_t count,
			  uint64_t *result, bool *is_address)
{
	*result = 0;
	*is_address = true;
	for (const Dwarf_Op *op = ops; op < ops + count; op++) {
		if (op->atom >= DW_OP_breg0 && op->atom < DW_OP_breg0 + REGISTER_COUNT)
			*result = walker->registers[op->atom - DW_OP_breg0] + op->number;
		else if ((op->atom == DW_OP_bregx || op->atom == DW_OP_regx) &&
			 op->number < REGISTER_COUNT)
			*result = walker->registers[op->number] +
				  (op->atom == DW_OP_bregx ? op->number2 : 0);
		else if (op->atom == DW_OP_call_frame_cfa)
			*result = walker->cfa;
		else if (op->atom == DW_OP_plus_uconst)
			*result += op->number;
		else if (op->atom == DW_OP_deref)
			*result = process_memory_word(walker->memory, *result);
		else if (op->atom != DW_OP_stack_value)
			return false;
		*is_address = op->atom != DW_OP_regx && op->atom != DW_OP_stack_value;
	}
	return count;
}

static void registers_charge(struct frame_walker *walker, uint32_t registers, guint frame)
{
	for (int i = 0; i < REGISTER_COUNT; i++) {
		struct frame_value value = {walker->registers[i], frame, walker->slots[i]};

		if (registers >> i & 1 && i != REGISTER_SP)
			g_array_append_val(walker->walk->values, value);
	}
}

/*
 * Moves to the caller. A function that uses a callee-saved register saves it first, so its content
 * belongs to the innermost frame that has a rule for it.
 */
static bool caller_enter(struct frame_walker *walker, Dwarf_Frame *rules)
{
	bool is_signal, is_address;
	int return_register = dwarf_frame_info(rules, NULL, NULL, &is_signal);
	Dwarf_Op room[3], *ops;
	size_t count;

	if (return_register < 0 || return_register >= REGISTER_COUNT ||
	    dwarf_frame_cfa(rules, &ops, &count) ||
	    !rule_evaluate(walker, ops, count, &walker->cfa, &is_address))
		return false;

	struct frame_walker caller = *walker;
	uint32_t saved = 0;

	for (int i = 0; i < REGISTER_COUNT; i++) {
		uint64_t result;

		if (dwarf_frame_register(rules, i, room, &ops, &count))
			return false;
		walker->walk->is_whole = i == return_register && !count && ops;
		if (walker->walk->is_whole)
			return false;
		if (!count)
			continue;
		if (!rule_evaluate(walker, ops, count, &result, &is_address))
			return false;
		caller.slots[i] = is_address ? result : 0;
		caller.registers[i] =
			is_address ? process_memory_word(walker->memory, result) : result;
		saved |= 1U << i;
	}

	guint index = walker->walk->frames->len - 1;
	struct live_frame *frame = live_frame_at(walker->walk, index);
	const struct memory_region *stack = process_memory_find(walker->memory, frame->start);

	/* A signal's frame may lead to another stack. */
	if (!is_signal && (!stack || walker->cfa < frame->start || walker->cfa > stack->end))
		return false;
	if (!is_signal)
		frame->end = caller.registers[REGISTER_SP] = walker->cfa;
	registers_charge(walker, saved & CALLEE_SAVED_REGISTERS, index);
	caller.pc = caller.registers[return_register] & CODE_ADDRESS_MASK;
	caller.is_interrupted = is_signal;
	*walker = caller;
	return true;
}

static bool frame_take(struct frame_walker *walker, const struct process_modules *modules)
{
	struct live_frame frame = {
		.pc = walker->pc - !walker->is_interrupted,
		.start = walker->registers[REGISTER_SP],
		.end = walker->registers[REGISTER_SP],
		.is_interrupted = walker->is_interrupted,
	};
	g_autofree Dwarf_Frame *rules = NULL;

	frame.module = process_modules_find(modules, frame.pc);
	if (walker->is_interrupted)
		registers_charge(walker, ~CALLEE_SAVED_REGISTERS, walker->walk->frames->len);
	g_array_append_val(walker->walk->frames, frame);
	return frame.module && frame.module->file && frame.module->file->cfi &&
	       !dwarf_cfi_addrframe(frame.module->file->cfi, frame.pc - frame.module->bias,
				    &rules) &&
	       caller_enter(walker, rules);
}

void frame_walk_init(struct frame_walk *walk, const struct process_modules *modules,
		     const struct thread_registers *registers)
{
	struct frame_walker walker = {
		.walk = walk,
		.memory = modules->memory,
		.pc = registers->pc,
		.is_interrupted = true,
	};

	*walk = (struct frame_walk){
		.frames = g_array_new(FALSE, FALSE, sizeof(struct live_frame)),
		.values = g_array_new(FALSE, FALSE, sizeof(struct frame_value)),
	};
	memcpy(walker.registers, registers->general, sizeof(walker.registers));
	while (frame_take(&walker, modules) && walk->frames->len < MAX_FRAMES)
		continue;
	registers_charge(&walker, CALLEE_SAVED_REGISTERS, walk->frames->len);
}

void frame_walk_deinit(struct frame_walk *walk)
{
	g_array_unref(walk->frames);
	g_array_unref(walk->values);
}
