#include "unwind/cfi_step.h"

#include "unwind/dwarf_reader.h"

/* What compilers, linkers and hand-written assembly use in unwind data. No branches, so no loops.
 */
enum {
	OP_CONST1U = 0x08,
	OP_CONST8S = 0x0f,
	OP_CONSTU = 0x10,
	OP_CONSTS = 0x11,
	OP_DUP = 0x12,
	OP_DROP = 0x13,
	OP_AND = 0x1a,
	OP_MINUS = 0x1c,
	OP_MUL = 0x1e,
	OP_OR = 0x21,
	OP_PLUS = 0x22,
	OP_PLUS_UCONST = 0x23,
	OP_SHL = 0x24,
	OP_SHR = 0x25,
	OP_GE = 0x2a,
	OP_LIT0 = 0x30,
	OP_LIT31 = 0x4f,
};

#define MAX_OPERANDS 8

struct evaluation {
	struct dwarf_reader code;
	const struct registers *registers;
	const struct cfi_memory *memory;
	uint64_t operands[MAX_OPERANDS];
	unsigned count;
};

static void push(struct evaluation *evaluation, uint64_t value)
{
	if (evaluation->count == MAX_OPERANDS)
		evaluation->code.failed = true;
	else
		evaluation->operands[evaluation->count++] = value;
}

static uint64_t pop(struct evaluation *evaluation)
{
	if (evaluation->count)
		return evaluation->operands[--evaluation->count];
	evaluation->code.failed = true;
	return 0;
}

static bool register_get(const struct registers *registers, unsigned number, uint64_t *value)
{
	*value = registers->values[number];
	return registers->known >> number & 1;
}

static uint64_t binary_apply(struct evaluation *evaluation, uint8_t op)
{
	uint64_t right = pop(evaluation);
	uint64_t left = pop(evaluation);

	switch (op) {
	case OP_AND:
		return left & right;
	case OP_OR:
		return left | right;
	case OP_PLUS:
		return left + right;
	case OP_MINUS:
		return left - right;
	case OP_MUL:
		return left * right;
	case OP_SHL:
		return right < 64 ? left << right : 0;
	case OP_SHR:
		return right < 64 ? left >> right : 0;
	case OP_GE:
		return (int64_t)left >= (int64_t)right;
	default:
		evaluation->code.failed = true;
		return 0;
	}
}

static void evaluation_step(struct evaluation *evaluation)
{
	struct dwarf_reader *code = &evaluation->code;
	uint8_t op = dwarf_unsigned(code, 1);
	uint64_t value = 0;

	if (op >= OP_LIT0 && op <= OP_LIT31) {
		value = op - OP_LIT0;
	} else if (op >= DWARF_OP_BREG0 && op < DWARF_OP_BREG0 + CFI_REGISTERS) {
		code->failed |= !register_get(evaluation->registers, op - DWARF_OP_BREG0, &value);
		value += dwarf_sleb(code);
	} else if (op >= OP_CONST1U && op <= OP_CONST8S) {
		unsigned bytes = 1U << (op - OP_CONST1U) / 2;

		value = op & 1 ? (uint64_t)dwarf_signed(code, bytes) : dwarf_unsigned(code, bytes);
	} else if (op == OP_CONSTU || op == OP_CONSTS) {
		value = dwarf_leb128(code, op == OP_CONSTS);
	} else if (op == OP_PLUS_UCONST) {
		value = pop(evaluation);
		value += dwarf_uleb(code);
	} else if (op == DWARF_OP_DEREF) {
		const struct cfi_memory *memory = evaluation->memory;
		uintptr_t address = pop(evaluation);

		code->failed = code->failed || !memory->read(address, &value, memory->data);
	} else if (op == OP_DUP) {
		value = pop(evaluation);
		push(evaluation, value);
	} else if (op == OP_DROP) {
		pop(evaluation);
		return;
	} else {
		value = binary_apply(evaluation, op);
	}
	push(evaluation, value);
}

struct stepped_frame {
	const struct cfi_tables *tables;
	const struct registers *registers;
	const struct cfi_memory *memory;
	bool has_cfa;
	uint64_t cfa;
};

static bool expression_evaluate(const struct stepped_frame *frame, struct cfi_rule rule,
				uint64_t *value)
{
	struct range code = cfi_expression(frame->tables, rule);
	struct evaluation evaluation = {
		.code = dwarf_reader_at(code, code.start),
		.registers = frame->registers,
		.memory = frame->memory,
	};

	if (frame->has_cfa)
		push(&evaluation, frame->cfa);
	while (!evaluation.code.failed && evaluation.code.at < evaluation.code.end)
		evaluation_step(&evaluation);
	*value = pop(&evaluation);
	return !evaluation.code.failed;
}

static bool rule_apply(const struct stepped_frame *frame, struct cfi_rule rule, unsigned number,
		       uint64_t *value)
{
	const struct cfi_memory *memory = frame->memory;

	switch (rule.how) {
	case CFI_SAME:
		return register_get(frame->registers, number, value);
	case CFI_AT_OFFSET:
		return memory->read(frame->cfa + rule.value, value, memory->data);
	case CFI_IS_OFFSET:
		*value = frame->cfa + rule.value;
		return true;
	case CFI_IS_REGISTER:
		if (!register_get(frame->registers, rule.source, value))
			return false;
		*value += rule.value;
		return true;
	case CFI_AT_EXPRESSION:
		return expression_evaluate(frame, rule, value) &&
		       memory->read(*value, value, memory->data);
	case CFI_IS_EXPRESSION:
		return expression_evaluate(frame, rule, value);
	default:
		return false;
	}
}

bool cfi_step(const struct cfi_tables *tables, const struct cfi_row *row,
	      const struct cfi_memory *memory, struct registers *registers)
{
	struct stepped_frame frame = {tables, registers, memory, false, 0};
	struct registers caller = {0};

	if ((!HAS_LINK_REGISTER && row->registers[CFI_RETURN].how == CFI_SAME) ||
	    !rule_apply(&frame, row->cfa, CFI_SP, &frame.cfa))
		return false;
	frame.has_cfa = true;
	for (unsigned i = 0; i < CFI_REGISTERS; i++)
		if (rule_apply(&frame, row->registers[i], i, &caller.values[i]))
			caller.known |= 1U << i;
	if (row->registers[CFI_SP].how == CFI_SAME)
		caller.values[CFI_SP] = frame.cfa;
	caller.address = return_address_strip(caller.values[CFI_RETURN]) + row->is_signal_frame;

	bool is_whole = (caller.known >> CFI_SP & 1) && (caller.known >> CFI_RETURN & 1);

	/* The call overwrote the caller's own link register. */
	if (HAS_LINK_REGISTER)
		caller.known &= ~(1U << CFI_RETURN);
	*registers = caller;
	return is_whole;
}
