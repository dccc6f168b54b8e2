/* Runs an entry's call frame instructions (DWARF 5, section 6.4.2) up to one address. */
#include "unwind/cfi.h"

enum cfa_opcode {
	CFA_NOP = 0x00,
	CFA_SET_LOC = 0x01,
	CFA_ADVANCE_LOC1 = 0x02,
	CFA_ADVANCE_LOC2 = 0x03,
	CFA_ADVANCE_LOC4 = 0x04,
	CFA_OFFSET_EXTENDED = 0x05,
	CFA_RESTORE_EXTENDED = 0x06,
	CFA_UNDEFINED = 0x07,
	CFA_SAME_VALUE = 0x08,
	CFA_REGISTER = 0x09,
	CFA_REMEMBER_STATE = 0x0a,
	CFA_RESTORE_STATE = 0x0b,
	CFA_DEF_CFA = 0x0c,
	CFA_DEF_CFA_REGISTER = 0x0d,
	CFA_DEF_CFA_OFFSET = 0x0e,
	CFA_DEF_CFA_EXPRESSION = 0x0f,
	CFA_EXPRESSION = 0x10,
	CFA_OFFSET_EXTENDED_SF = 0x11,
	CFA_DEF_CFA_SF = 0x12,
	CFA_DEF_CFA_OFFSET_SF = 0x13,
	CFA_VAL_OFFSET = 0x14,
	CFA_VAL_OFFSET_SF = 0x15,
	CFA_VAL_EXPRESSION = 0x16,
	CFA_AARCH64_NEGATE_RA_STATE_WITH_PC = 0x2c,
	CFA_AARCH64_NEGATE_RA_STATE = 0x2d,
	CFA_GNU_ARGS_SIZE = 0x2e,
	/* These three carry an operand in their low six bits. */
	CFA_ADVANCE_LOC = 0x40,
	CFA_OFFSET = 0x80,
	CFA_RESTORE = 0xc0,
};

/* What those three have beside their operand. */
#define PRIMARY_OPCODE_BITS 0xc0
/* Compilers nest remembered states one deep. Each costs stack, which may be scarce. */
#define MAX_REMEMBERED 4

struct machine {
	const struct cfi_entry *entry;
	uintptr_t frames_start;
	struct dwarf_reader code;
	uintptr_t location;
	struct cfi_row *row;
	/* What CFA_DEF_CFA_REGISTER adds, even after the CFA has been an expression. */
	int32_t cfa_offset;
	struct cfi_row initial;
	struct cfi_row remembered[MAX_REMEMBERED];
	unsigned remembered_count;
};

static struct cfi_rule rule_make(struct machine *machine, enum cfi_how how, uint64_t source,
				 uint64_t value)
{
	if (source >= CFI_REGISTERS || (int64_t)value != (int32_t)value)
		machine->code.failed = true;
	return (struct cfi_rule){how, source, (int32_t)value};
}

static struct cfi_rule rule_of_expression(struct machine *machine, enum cfi_how how)
{
	struct cfi_rule rule = rule_make(machine, how, 0, machine->code.at - machine->frames_start);

	dwarf_skip(&machine->code, dwarf_uleb(&machine->code));
	return rule;
}

static struct cfi_rule rule_of_offset(struct machine *machine, enum cfi_how how, bool is_signed)
{
	return rule_make(machine, how, 0,
			 dwarf_leb128(&machine->code, is_signed) * machine->entry->data_factor);
}

static void cfa_define(struct machine *machine, uint64_t source, uint64_t offset)
{
	machine->row->cfa = rule_make(machine, CFI_IS_REGISTER, source, offset);
	machine->cfa_offset = machine->row->cfa.value;
}

/* Reads the operands that follow the register's number. */
static struct cfi_rule register_rule(struct machine *machine, uint8_t opcode, uint64_t number)
{
	switch (opcode) {
	case CFA_OFFSET:
	case CFA_OFFSET_EXTENDED:
	case CFA_OFFSET_EXTENDED_SF:
		return rule_of_offset(machine, CFI_AT_OFFSET, opcode == CFA_OFFSET_EXTENDED_SF);
	case CFA_VAL_OFFSET:
	case CFA_VAL_OFFSET_SF:
		return rule_of_offset(machine, CFI_IS_OFFSET, opcode == CFA_VAL_OFFSET_SF);
	case CFA_RESTORE:
	case CFA_RESTORE_EXTENDED:
		return machine->initial.registers[number < CFI_REGISTERS ? number : 0];
	case CFA_UNDEFINED:
		return (struct cfi_rule){.how = CFI_UNDEFINED};
	case CFA_SAME_VALUE:
		return (struct cfi_rule){.how = CFI_SAME};
	case CFA_REGISTER:
		return rule_make(machine, CFI_IS_REGISTER, dwarf_uleb(&machine->code), 0);
	case CFA_EXPRESSION:
		return rule_of_expression(machine, CFI_AT_EXPRESSION);
	case CFA_VAL_EXPRESSION:
		return rule_of_expression(machine, CFI_IS_EXPRESSION);
	default:
		machine->code.failed = true;
		return (struct cfi_rule){0};
	}
}

static void register_define(struct machine *machine, uint8_t opcode, uint64_t number)
{
	struct cfi_rule rule = register_rule(machine, opcode, number);

	/* Vector registers play no part in finding a caller. */
	if (number < CFI_REGISTERS)
		machine->row->registers[number] = rule;
}

static void state_remember(struct machine *machine)
{
	if (machine->remembered_count == MAX_REMEMBERED)
		machine->code.failed = true;
	else
		machine->remembered[machine->remembered_count++] = *machine->row;
}

static void state_restore(struct machine *machine)
{
	if (!machine->remembered_count) {
		machine->code.failed = true;
		return;
	}
	*machine->row = machine->remembered[--machine->remembered_count];
	if (machine->row->cfa.how == CFI_IS_REGISTER)
		machine->cfa_offset = machine->row->cfa.value;
}

static void machine_step(struct machine *machine)
{
	const struct cfi_entry *entry = machine->entry;
	struct dwarf_reader *code = &machine->code;
	uint8_t byte = dwarf_unsigned(code, 1);
	uint8_t opcode = byte >= CFA_ADVANCE_LOC ? byte & PRIMARY_OPCODE_BITS : byte;
	uint64_t source = machine->row->cfa.source;

	switch (opcode) {
	/* Every return address is stripped, so it does not matter which ones are signed. */
	case CFA_AARCH64_NEGATE_RA_STATE_WITH_PC:
	case CFA_AARCH64_NEGATE_RA_STATE:
	case CFA_NOP:
		break;
	case CFA_GNU_ARGS_SIZE:
		dwarf_uleb(code);
		break;
	case CFA_SET_LOC:
		machine->location = entry->bias + cfi_read_pointer(code, entry->pointer_encoding);
		break;
	case CFA_ADVANCE_LOC:
		machine->location += (byte - opcode) * entry->code_factor;
		break;
	case CFA_ADVANCE_LOC1:
	case CFA_ADVANCE_LOC2:
	case CFA_ADVANCE_LOC4:
		machine->location += dwarf_unsigned(code, 1U << (opcode - CFA_ADVANCE_LOC1)) *
				     entry->code_factor;
		break;
	case CFA_REMEMBER_STATE:
		state_remember(machine);
		break;
	case CFA_RESTORE_STATE:
		state_restore(machine);
		break;
	case CFA_DEF_CFA:
	case CFA_DEF_CFA_OFFSET:
		source = opcode == CFA_DEF_CFA ? dwarf_uleb(code) : source;
		cfa_define(machine, source, dwarf_uleb(code));
		break;
	case CFA_DEF_CFA_SF:
	case CFA_DEF_CFA_OFFSET_SF:
		source = opcode == CFA_DEF_CFA_SF ? dwarf_uleb(code) : source;
		cfa_define(machine, source, dwarf_sleb(code) * entry->data_factor);
		break;
	case CFA_DEF_CFA_REGISTER:
		cfa_define(machine, dwarf_uleb(code), machine->cfa_offset);
		break;
	case CFA_DEF_CFA_EXPRESSION:
		machine->row->cfa = rule_of_expression(machine, CFI_IS_EXPRESSION);
		break;
	case CFA_OFFSET:
	case CFA_RESTORE:
		register_define(machine, opcode, byte - opcode);
		break;
	default:
		register_define(machine, opcode, dwarf_uleb(code));
	}
}

/*
 * Each of a function's exits pops its registers one by one, so a long program is mostly these two
 * instructions in turn. This runs them with its state in registers.
 */
static void machine_run_pops(struct machine *machine, uintptr_t instruction)
{
	const uint8_t *at = (const uint8_t *)machine->code.at;
	const uint8_t *end = (const uint8_t *)machine->code.end;
	uintptr_t location = machine->location;

	for (; end - at >= 3 && (at[0] & PRIMARY_OPCODE_BITS) == CFA_ADVANCE_LOC &&
	       at[1] == CFA_DEF_CFA_OFFSET && at[2] < 0x80;
	     at += 3) {
		uintptr_t next = location + (at[0] - CFA_ADVANCE_LOC) * machine->entry->code_factor;

		if (next > instruction)
			break;
		location = next;
	}
	if ((uintptr_t)at == machine->code.at)
		return;
	cfa_define(machine, machine->row->cfa.source, at[-1]);
	machine->code.at = (uintptr_t)at;
	machine->location = location;
}

static bool machine_run(struct machine *machine, struct dwarf_reader code, uintptr_t instruction)
{
	machine->code = code;
	while (!machine->code.failed && machine->code.at < machine->code.end &&
	       machine->location <= instruction) {
		machine_step(machine);
		if (!machine->code.failed && machine->location <= instruction)
			machine_run_pops(machine, instruction);
	}
	return !machine->code.failed;
}

bool cfi_find_row(const struct cfi_tables *tables, uintptr_t instruction, struct cfi_row *row)
{
	struct cfi_entry entry;

	if (!cfi_entry_find(tables, instruction, &entry))
		return false;

	struct machine machine = {
		.entry = &entry,
		.frames_start = tables->frames.start,
		.location = entry.code.start,
		.row = row,
	};

	*row = (struct cfi_row){.is_signal_frame = entry.is_signal_frame};
	if (!machine_run(&machine, entry.common_program, instruction))
		return false;
	machine.initial = *row;
	return machine_run(&machine, entry.program, instruction) && row->cfa.how != CFI_SAME;
}

struct range cfi_expression(const struct cfi_tables *tables, struct cfi_rule rule)
{
	struct dwarf_reader reader =
		dwarf_reader_at(tables->frames, tables->frames.start + rule.value);
	uint64_t bytes = dwarf_uleb(&reader);
	uintptr_t start = reader.at;

	return dwarf_skip(&reader, bytes) ? (struct range){start, reader.at} : (struct range){0, 0};
}
