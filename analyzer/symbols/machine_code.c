#include "analyzer/symbols/machine_code.h"

#include <string.h>

#include "analyzer/symbols/instruction.h"
#include "analyzer/symbols/symbol_name.h"

/* Returns what the file loads at @address, and in @size how much of it follows. */
static const uint8_t *bytes_at(const struct elf_file *binary, uint64_t address, size_t *size)
{
	size_t file_size;
	const uint8_t *content = g_bytes_get_data(binary->content, &file_size);
	GElf_Ehdr header;
	GElf_Phdr segment;

	*size = 0;
	if (!gelf_getehdr(binary->elf, &header) || header.e_machine != EM_X86_64)
		return NULL;
	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		uint64_t skipped = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && skipped < segment.p_filesz &&
		    segment.p_offset <= file_size &&
		    segment.p_filesz <= file_size - segment.p_offset) {
			*size = segment.p_filesz - skipped;
			return content + segment.p_offset + skipped;
		}
	}
	return NULL;
}

/*
 * Appends the instructions from @start that hold an address, and returns where it stopped. If
 * @length is 0 for unknown, that is where neither the flow nor a short jump leads further.
 */
static uint64_t code_read(const struct elf_file *binary, uint64_t start, uint64_t length,
			  GArray *instructions)
{
	size_t size, at = 0, reach = 0;
	const uint8_t *bytes = bytes_at(binary, start, &size);

	size = length ? MIN(size, length) : size;
	while (at < size) {
		struct instruction next;

		/* Assembly routines may have data between their instructions. */
		if (!instruction_decode(bytes + at, size - at, start + at, &next))
			next = (struct instruction){.length = 1, .ends_flow = true};
		at += next.length;
		if (next.kind != INSTRUCTION_OTHER)
			g_array_append_val(instructions, next);
		if (next.kind == INSTRUCTION_JUMP && next.target - (start + at) <= INT8_MAX)
			reach = MAX(reach, next.target - start);
		if (!length && next.ends_flow && at > reach)
			break;
	}
	return start + at;
}

struct body {
	const struct elf_file *binary;
	struct symbol_table *symbols;
	uint64_t entry, end;
	/** Of struct instruction. */
	GArray *instructions;
};

/* A stripped file does not say which code is a cold part, so any without a name may be. */
static bool is_in_cold_part(const struct body *body, uint64_t address)
{
	const struct symbol *symbol = symbol_table_find(body->symbols, address);
	enum symbol_role role = SYMBOL_COLD;

	if (symbol)
		symbol_name_stem(symbol->name, &role);
	return role == SYMBOL_COLD;
}

static void cold_parts_read(struct body *body)
{
	guint count = body->instructions->len;

	for (guint i = 0; i < count; i++) {
		struct instruction jump = g_array_index(body->instructions, struct instruction, i);

		if (jump.kind != INSTRUCTION_JUMP ||
		    (jump.target >= body->entry && jump.target < body->end) ||
		    !is_in_cold_part(body, jump.target))
			continue;

		const struct symbol *part = symbol_table_find(body->symbols, jump.target);

		code_read(body->binary, part ? part->address : jump.target, part ? part->size : 0,
			  body->instructions);
	}
}

/* A switch's table has addresses, or offsets from its own start. Nothing marks its end. */
static bool table_has_entry(const struct body *body, uint64_t table, bool is_relative)
{
	size_t size, step = is_relative ? sizeof(int32_t) : sizeof(uint64_t);
	const uint8_t *bytes = bytes_at(body->binary, table, &size);

	for (size_t at = 0; at + step <= size; at += step) {
		uint64_t target = 0;

		for (size_t i = step; i-- > 0;)
			target = target << 8 | bytes[at + i];
		if (is_relative)
			target = table + (int32_t)target;
		if (target == body->entry)
			return true;
		if ((target < body->entry || target >= body->end) &&
		    !(symbol_table_find(body->symbols, target) && is_in_cold_part(body, target)))
			break;
	}
	return false;
}

bool machine_code_loops_to_entry(const struct elf_file *binary, struct symbol_table *symbols,
				 uint64_t entry)
{
	g_autoptr(GArray) instructions = g_array_new(false, false, sizeof(struct instruction));
	const struct symbol *function = symbol_table_find(symbols, entry);
	uint64_t length = function ? function->address + function->size - entry : 0;
	struct body body = {binary, symbols, entry, code_read(binary, entry, length, instructions),
			    instructions};
	bool has_indirect_jump = false, is_in_table = false;

	cold_parts_read(&body);
	for (guint i = 0; i < instructions->len; i++) {
		const struct instruction *next =
			&g_array_index(instructions, struct instruction, i);

		if (next->kind == INSTRUCTION_JUMP && next->target == entry)
			return true;
		has_indirect_jump |= next->kind == INSTRUCTION_INDIRECT_JUMP;
		if (next->kind != INSTRUCTION_JUMP && next->target)
			is_in_table |= table_has_entry(&body, next->target,
						       next->kind == INSTRUCTION_CONSTANT);
	}
	return has_indirect_jump && is_in_table;
}

GArray *machine_code_constants(const struct elf_file *binary, const struct symbol *function)
{
	g_autoptr(GArray) instructions = g_array_new(false, false, sizeof(struct instruction));
	GArray *constants = g_array_new(false, false, sizeof(uint64_t));

	code_read(binary, function->address, function->size, instructions);
	for (guint i = 0; i < instructions->len; i++) {
		const struct instruction *next =
			&g_array_index(instructions, struct instruction, i);

		if (next->kind == INSTRUCTION_CONSTANT)
			g_array_append_val(constants, next->target);
	}
	return constants;
}

bool machine_code_returns_from_signal(const struct elf_file *binary, uint64_t address)
{
	/* mov $SYS_rt_sigreturn, %rax; syscall. Debuggers know it by these very bytes. */
	static const uint8_t code[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
	size_t size;
	const uint8_t *bytes = bytes_at(binary, address, &size);

	return size >= sizeof(code) && !memcmp(bytes, code, sizeof(code));
}
