#include "unwind/rule_cache.h"

#include "unwind/cfi_step.h"
#include "unwind/dwarf_reader.h"
#include "unwind/module_tables.h"
#include "unwind/walker.h"

#define RULE_MASK ((1U << RULE_BITS) - 1)

uint64_t rule_cache[1 << RULE_BUCKET_BITS][RULE_WAYS] __attribute__((aligned(64)));

static rule_t rule_pack(enum rule_kind kind, int64_t size, int64_t bp_offset)
{
	rule_t rule = kind | (rule_t)bp_offset << 2 | (rule_t)size << 8;

	if (rule_kind(rule) != kind || rule_role(rule) || rule > RULE_MASK ||
	    (int64_t)rule_size(rule) != size || (int64_t)rule_bp_offset(rule) != bp_offset)
		return RULE_COMPLEX;
	return rule;
}

/* Whether the expression is "rbp + *@offset", followed by a dereference if @dereferences. */
static bool is_bp_expression(struct range code, bool dereferences, int64_t *offset)
{
	struct dwarf_reader reader = dwarf_reader_at(code, code.start);

	if (dwarf_unsigned(&reader, 1) != DWARF_OP_BREG0 + CFI_RBP)
		return false;
	*offset = (int32_t)dwarf_sleb(&reader);
	if (dereferences && dwarf_unsigned(&reader, 1) != DWARF_OP_DEREF)
		return false;
	return !reader.failed && reader.at == reader.end;
}

static rule_t rule_of_realigned(const struct cfi_tables *tables, const struct cfi_row *row)
{
	struct cfi_rule bp = row->registers[CFI_RBP];
	int64_t cfa_offset, bp_offset;

	if (bp.how == CFI_AT_EXPRESSION &&
	    is_bp_expression(cfi_expression(tables, row->cfa), true, &cfa_offset) &&
	    is_bp_expression(cfi_expression(tables, bp), false, &bp_offset) && !bp_offset)
		return rule_pack(RULE_REALIGNED, -cfa_offset, 0);
	return RULE_COMPLEX;
}

static rule_t rule_of_row(const struct cfi_tables *tables, const struct cfi_row *row)
{
	struct cfi_rule bp = row->registers[CFI_RBP];
	struct cfi_rule back = row->registers[CFI_RETURN];

	if (back.how == CFI_UNDEFINED)
		return RULE_OUTERMOST;
	if (row->is_signal_frame || back.how != CFI_AT_OFFSET || back.value != -8 ||
	    row->registers[CFI_RSP].how != CFI_SAME)
		return RULE_COMPLEX;
	if (row->cfa.how == CFI_IS_EXPRESSION)
		return rule_of_realigned(tables, row);
	if (bp.how != CFI_SAME && (bp.how != CFI_AT_OFFSET || bp.value >= 0))
		return RULE_COMPLEX;

	int64_t bp_offset = bp.how == CFI_SAME ? 0 : -(int64_t)bp.value;

	/* The walk relies on this: the frame has a size, and rbp's slot is inside it. */
	if (row->cfa.source == CFI_RSP && row->cfa.value > 0 && bp_offset <= row->cfa.value)
		return rule_pack(RULE_SP, row->cfa.value, bp_offset);
	if (row->cfa.source == CFI_RBP)
		return rule_pack(RULE_BP, row->cfa.value, bp_offset);
	return RULE_COMPLEX;
}

static rule_t rule_compute(const struct loaded_module *module, uintptr_t return_address)
{
	uintptr_t call = return_address - 1;
	rule_t role = module_role_at(module, call) << 3;
	struct cfi_tables tables = module_tables(module);
	struct cfi_row row;

	if (cfi_find_row(&tables, call, &row))
		return rule_of_row(&tables, &row) | role;
	/* No call leads to a function's first byte: makecontext() put it there to end a fiber. */
	if (cfi_starts_function(&tables, return_address))
		return RULE_OUTERMOST | FRAME_PROVIDER << 3;
	/* The loader's entry point, below every constructor, has no unwind data. */
	return (module->is_loader ? RULE_OUTERMOST : RULE_NO_DATA) | role;
}

rule_t rule_find_slowly(uintptr_t return_address)
{
	uint64_t *bucket = rule_bucket(return_address);
	uint64_t tag = rule_tag(return_address);
	unsigned way = 0;

	for (uint64_t entry; way < RULE_WAYS && (entry = LOAD_RELAXED(bucket[way])); way++)
		if (entry >> RULE_BITS == tag)
			return entry & RULE_MASK;

	const struct loaded_module *module = module_at(return_address - 1);

	/* Not cached: nothing tells us when generated code gives way to a library. */
	if (!module)
		return RULE_NO_DATA;

	rule_t rule = rule_compute(module, return_address);

	if (!(tag >> (64 - RULE_BITS)))
		STORE_RELAXED(bucket[way < RULE_WAYS ? way : tag % RULE_WAYS],
			      tag << RULE_BITS | rule);
	return rule;
}

void walker_forget(struct range code)
{
	for (uintptr_t index = 0; index < LENGTH_OF(rule_cache); index++) {
		for (unsigned way = 0; way < RULE_WAYS; way++) {
			uint64_t entry = LOAD_RELAXED(rule_cache[index][way]);
			uintptr_t return_address = entry >> RULE_BITS << RULE_BUCKET_BITS | index;

			if (entry && range_has(code, return_address - 1))
				STORE_RELAXED(rule_cache[index][way], 0);
		}
	}
}
