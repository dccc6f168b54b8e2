#include "unwind/rule_cache.h"

#include "base/lock.h"
#include "unwind/call_site.h"
#include "unwind/cfi_step.h"
#include "unwind/dwarf_reader.h"
#include "unwind/extra_tables.h"
#include "unwind/instructions.h"
#include "unwind/walker.h"

#define RULE_MASK ((1U << RULE_BITS) - 1)

uint64_t rule_cache[1 << RULE_BUCKET_BITS][RULE_WAYS] __attribute__((aligned(64)));

/* Whether the expression is "rbp + *@offset", followed by a dereference if @dereferences. */
static bool is_bp_expression(struct range code, bool dereferences, int64_t *offset)
{
	struct dwarf_reader reader = dwarf_reader_at(code, code.start);

	if (dwarf_unsigned(&reader, 1) != DWARF_OP_BREG0 + CFI_BP)
		return false;
	*offset = (int32_t)dwarf_sleb(&reader);
	if (dereferences && dwarf_unsigned(&reader, 1) != DWARF_OP_DEREF)
		return false;
	return !reader.failed && reader.at == reader.end;
}

static rule_t rule_of_realigned(const struct cfi_tables *tables, const struct cfi_row *row)
{
	struct cfi_rule bp = row->registers[CFI_BP];
	int64_t cfa_offset, bp_offset;

	if (bp.how == CFI_AT_EXPRESSION &&
	    is_bp_expression(cfi_expression(tables, row->cfa), true, &cfa_offset) &&
	    is_bp_expression(cfi_expression(tables, bp), false, &bp_offset) && !bp_offset)
		return rule_pack(RULE_REALIGNED, -cfa_offset, 8, 0);
	return RULE_COMPLEX;
}

static rule_t rule_of_row(const struct cfi_tables *tables, const struct cfi_row *row)
{
	struct cfi_rule bp = row->registers[CFI_BP];
	struct cfi_rule back = row->registers[CFI_RETURN];

	if (back.how == CFI_UNDEFINED)
		return RULE_OUTERMOST;
	if (row->is_signal_frame || back.how != CFI_AT_OFFSET || back.value >= 0 ||
	    row->registers[CFI_SP].how != CFI_SAME)
		return RULE_COMPLEX;
	if (row->cfa.how == CFI_IS_EXPRESSION)
		return back.value == -8 ? rule_of_realigned(tables, row) : RULE_COMPLEX;
	if (bp.how != CFI_SAME && (bp.how != CFI_AT_OFFSET || bp.value >= 0))
		return RULE_COMPLEX;

	int64_t bp_offset = bp.how == CFI_SAME ? 0 : -(int64_t)bp.value;

	/* The walk relies on this: the frame has a size, and both slots are inside it. */
	if (row->cfa.source == CFI_SP && -back.value <= row->cfa.value &&
	    bp_offset <= row->cfa.value)
		return rule_pack(RULE_SP, row->cfa.value, -back.value, bp_offset);
	if (row->cfa.source == CFI_BP)
		return rule_pack(RULE_BP, row->cfa.value, -back.value, bp_offset);
	return RULE_COMPLEX;
}

static rule_t rule_in_module(const struct loaded_module *module, uintptr_t return_address)
{
	uintptr_t call = return_address - 1;
	rule_t role = module_role_at(module, call) << 3;
	struct range code = image_code_at(&module->image, call);
	struct cfi_tables tables = module_tables(module);
	struct cfi_row row;

	if (instructions_return_from_signal(code, return_address))
		return RULE_COMPLEX | role;
	if (cfi_find_row(&tables, call, &row))
		return rule_of_row(&tables, &row) | role;
	/* No call leads to a function's first byte: makecontext() put it there to end a fiber. */
	if (cfi_starts_function(&tables, return_address))
		return RULE_OUTERMOST | FRAME_PROVIDER << 3;
	if (tables_find(module, call, &tables) && cfi_find_row(&tables, call, &row))
		return rule_of_row(&tables, &row) | role;
	/* The loader's entry point, below every constructor, has no unwind data. */
	if (module->is_loader)
		return RULE_OUTERMOST | role;
	return (instructions_set_frame_pointer(code, call) ? RULE_UNCHECKED : RULE_NO_DATA) | role;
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
	struct cfi_tables tables;
	struct cfi_row row;
	rule_t rule;

	if (module)
		rule = rule_in_module(module, return_address);
	else if (tables_find(NULL, return_address - 1, &tables) &&
		 cfi_find_row(&tables, return_address - 1, &row))
		rule = rule_of_row(&tables, &row);
	else /* Not cached: nothing tells us when such code gives way to a library. */
		return RULE_UNCHECKED;
	if (!(tag >> (64 - RULE_BITS)))
		STORE_RELAXED(bucket[way < RULE_WAYS ? way : tag % RULE_WAYS],
			      tag << RULE_BITS | rule);
	return rule;
}

static void rules_forget(struct range code)
{
	uintptr_t first = rule_key(code.start), span = rule_key(code.end) - first;

	/* A generated function is small, and can be in few of the buckets. */
	for (uintptr_t i = 0; i <= span && i < LENGTH_OF(rule_cache); i++) {
		uintptr_t index = (first + i) % LENGTH_OF(rule_cache);

		for (unsigned way = 0; way < RULE_WAYS; way++) {
			uint64_t entry = LOAD_RELAXED(rule_cache[index][way]);
			uintptr_t return_address =
				(entry >> RULE_BITS << RULE_BUCKET_BITS | index) *
				INSTRUCTION_ALIGNMENT;

			if (entry && range_has(code, return_address - 1))
				STORE_RELAXED(rule_cache[index][way], 0);
		}
	}
}

void walker_forget(struct range code)
{
	rules_forget(code);
	extra_tables_forget_module(code);
}

void walker_register_frames(const void *frames)
{
	extra_tables_register(frames);
}

void walker_deregister_frames(const void *frames)
{
	lock_take(&tables_lock);

	struct range code = extra_tables_deregister(frames);

	if (code.start) {
		rules_forget(code);
		STORE_RELEASE(modules_generation, modules_generation + 1);
	}
	lock_release(&tables_lock);
}
