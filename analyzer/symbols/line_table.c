#include "analyzer/symbols/line_table.h"

#include <dwarf.h>
#include <string.h>

#include "analyzer/symbols/range_map.h"
#include "analyzer/symbols/shared_pages.h"

#define LENGTH_ESCAPE_64 0xffffffff
#define MAX_OPCODE 255

struct line_table {
	Dwarf_Die unit;
	GArray *rows;
	/** Where each sequence starts among @rows, and where the last one ends. */
	GArray *starts;
	/** Values index @starts. */
	struct range_map sequences;
	Dwarf_Files *files;
	size_t file_count;
	/** Of each file, once asked for. */
	const char **paths;
};

/* Reading past the end gives zeros. */
struct cursor {
	const uint8_t *at;
	const uint8_t *end;
	bool is_big_endian;
};

struct line_program {
	struct cursor code;
	bool is_wide;
	uint8_t instruction_bytes;
	int8_t line_base;
	uint8_t line_range;
	uint8_t opcode_base;
	uint8_t operand_counts[MAX_OPCODE + 1];
};

static uint8_t cursor_byte(struct cursor *cursor)
{
	return cursor->at < cursor->end ? *cursor->at++ : 0;
}

static uint64_t cursor_number(struct cursor *cursor, size_t width)
{
	uint64_t value = 0;

	for (size_t i = 0; i < MIN(width, sizeof(value)); i++) {
		uint64_t byte = cursor_byte(cursor);

		value = cursor->is_big_endian ? value << 8 | byte : value | byte << 8 * i;
	}
	return value;
}

static uint64_t cursor_leb128(struct cursor *cursor, bool is_signed)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint8_t byte = cursor_byte(cursor);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return is_signed && byte & 0x40 ? value | UINT64_MAX << shift << 7 : value;
	}
	return value;
}

/* Returns a cursor on the next @size bytes, and skips them. */
static struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
	struct cursor part = *cursor;

	cursor->at += MIN(size, (uint64_t)(cursor->end - cursor->at));
	part.end = cursor->at;
	return part;
}

static bool line_program_init(struct line_program *program, struct cursor section)
{
	uint64_t length = cursor_number(&section, 4);
	bool is_wide = length == LENGTH_ESCAPE_64;

	program->is_wide = is_wide;
	program->code = cursor_take(&section, is_wide ? cursor_number(&section, 8) : length);

	uint64_t version = cursor_number(&program->code, 2);

	if (version >= 5)
		cursor_take(&program->code, 2); /* The sizes of an address and of a segment. */
	length = cursor_number(&program->code, is_wide ? 8 : 4);

	struct cursor header = cursor_take(&program->code, length);

	program->instruction_bytes = cursor_byte(&header);
	cursor_take(&header, version >= 4 ? 2 : 1); /* Operations per instruction, and is_stmt. */
	program->line_base = (int8_t)cursor_byte(&header);
	program->line_range = cursor_byte(&header);
	program->opcode_base = cursor_byte(&header);
	for (int opcode = 1; opcode < program->opcode_base; opcode++)
		program->operand_counts[opcode] = cursor_byte(&header);
	return version >= 2 && version <= 5 && program->line_range && program->opcode_base;
}

static guint sequence_start(const struct line_table *table, guint sequence)
{
	return g_array_index(table->starts, guint, sequence);
}

static void sequence_end(struct line_table *table, uint64_t end, uint64_t first_code)
{
	guint sequence = table->starts->len - 1, start = sequence_start(table, sequence);

	if (start == table->rows->len)
		return;

	uint64_t begin = g_array_index(table->rows, struct line_row, start).address;

	if (begin < first_code) {
		g_array_set_size(table->rows, start);
		return;
	}
	range_map_add(&table->sequences, begin, end, sequence);
	g_array_append_val(table->starts, table->rows->len);
}

/* Runs one opcode that is not an extended one. Returns whether it makes a row. */
static bool line_program_step(struct line_program *program, uint8_t opcode, struct line_row *row)
{
	struct cursor *code = &program->code;

	if (opcode >= program->opcode_base) {
		int special = opcode - program->opcode_base;

		row->address += special / program->line_range * program->instruction_bytes;
		row->line += program->line_base + special % program->line_range;
		return true;
	}
	switch (opcode) {
	case DW_LNS_advance_pc:
		row->address += cursor_leb128(code, false) * program->instruction_bytes;
		break;
	case DW_LNS_advance_line:
		row->line += cursor_leb128(code, true);
		break;
	case DW_LNS_set_file:
		row->file = cursor_leb128(code, false);
		break;
	case DW_LNS_const_add_pc:
		row->address += (MAX_OPCODE - program->opcode_base) / program->line_range *
				program->instruction_bytes;
		break;
	case DW_LNS_fixed_advance_pc:
		row->address += cursor_number(code, 2);
		break;
	default:
		for (int i = 0; i < program->operand_counts[opcode]; i++)
			cursor_leb128(code, false);
	}
	return opcode == DW_LNS_copy;
}

static void line_program_run(struct line_program *program, struct line_table *table,
			     uint64_t first_code)
{
	const struct line_row initial = {.file = 1, .line = 1};
	struct line_row row = initial;

	while (program->code.at < program->code.end) {
		uint8_t opcode = cursor_byte(&program->code);

		if (opcode) {
			if (line_program_step(program, opcode, &row))
				g_array_append_val(table->rows, row);
			continue;
		}

		struct cursor extended =
			cursor_take(&program->code, cursor_leb128(&program->code, false));

		opcode = cursor_byte(&extended);
		if (opcode == DW_LNE_set_address) {
			row.address = cursor_number(&extended, extended.end - extended.at);
		} else if (opcode == DW_LNE_end_sequence) {
			sequence_end(table, row.address, first_code);
			row = initial;
		}
	}
}

GBytes *line_programs_take(struct dwarf_view *view)
{
	GBytes *programs = view->sections[SECTION_LINE];
	size_t size = programs ? g_bytes_get_size(programs) : 0;

	if (programs)
		view->sections[SECTION_LINE] = shared_pages_allocate(size);
	return programs;
}

/* Copies the header from @start on to @copy, as that of a program without code. */
static void header_copy(const struct line_program *program, const uint8_t *start, uint8_t *copy)
{
	size_t size = program->code.at - start, width = program->is_wide ? 8 : 4;
	size_t length_end = program->is_wide ? 4 + width : width;
	uint64_t length = size - length_end;

	memcpy(copy, start, size);
	for (size_t i = 0; i < width; i++)
		copy[program->code.is_big_endian ? length_end - 1 - i : length_end - width + i] =
			length >> 8 * i;
}

struct line_table *line_table_create(const struct dwarf_view *view, GBytes *programs,
				     Dwarf_Die *unit, uint64_t first_code)
{
	struct line_table *table = g_new0(struct line_table, 1);
	struct line_program program = {0};
	Dwarf_Attribute attribute;
	Dwarf_Word offset;
	size_t size;

	table->unit = *unit;
	table->rows = g_array_new(false, false, sizeof(struct line_row));
	table->starts = g_array_new(false, false, sizeof(guint));
	g_array_append_val(table->starts, table->rows->len);
	if (!view->sections[SECTION_LINE] ||
	    dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset))
		return table;

	const uint8_t *bytes = g_bytes_get_data(programs, &size);
	uint8_t *headers = (uint8_t *)g_bytes_get_data(view->sections[SECTION_LINE], NULL);
	struct cursor section = {bytes, bytes + size,
				 elf_getident(view->elf, NULL)[EI_DATA] == ELFDATA2MSB};

	cursor_take(&section, offset);
	if (!line_program_init(&program, section))
		return table;
	header_copy(&program, section.at, headers + offset);
	if (dwarf_getsrcfiles(unit, &table->files, &table->file_count))
		return table;
	table->paths = g_new0(const char *, table->file_count);
	line_program_run(&program, table, first_code);
	return table;
}

void line_table_destroy(struct line_table *table)
{
	if (!table)
		return;
	range_map_deinit(&table->sequences);
	g_array_unref(table->starts);
	g_array_unref(table->rows);
	g_free(table->paths);
	g_free(table);
}

const struct line_row *line_table_find(struct line_table *table, uint64_t address)
{
	const struct range_entry *sequence = range_map_find(&table->sequences, address);

	if (!sequence)
		return NULL;

	guint begin = sequence_start(table, sequence->value) + 1;
	guint end = sequence_start(table, sequence->value + 1);

	while (begin < end) {
		guint middle = begin + (end - begin) / 2;

		if (g_array_index(table->rows, struct line_row, middle).address <= address)
			begin = middle + 1;
		else
			end = middle;
	}
	return &g_array_index(table->rows, struct line_row, begin - 1);
}

const struct line_row *line_table_rows(const struct line_table *table, size_t *count)
{
	*count = table->rows->len;
	return (const struct line_row *)table->rows->data;
}

static char *source_path(const char *folder, const char *name)
{
	/* libdw has already put the unit's folder in front of files that lie directly in it. */
	bool is_whole = g_path_is_absolute(name) || !folder ||
			(g_str_has_prefix(name, folder) && name[strlen(folder)] == '/');
	g_autofree char *path = is_whole ? g_strdup(name) : g_build_filename(folder, name, NULL);

	/* Clang finds headers through /bin/.., which is not the root where /bin is a link. */
	if (!g_path_is_absolute(path) || g_str_has_prefix(path, "/bin/"))
		return g_steal_pointer(&path);
	return g_canonicalize_filename(path, NULL);
}

const char *line_table_file(struct line_table *table, uint64_t file, GStringChunk *strings)
{
	if (!table->paths || file >= table->file_count)
		return NULL;
	if (table->paths[file])
		return table->paths[file];

	const char *name = dwarf_filesrc(table->files, file, NULL, NULL);
	Dwarf_Attribute attribute;

	/* That is libdw's name for file 0 before DWARF 5, which means none. */
	if (!name || !strcmp(name, "???"))
		return NULL;

	g_autofree char *path = source_path(
		dwarf_formstring(dwarf_attr(&table->unit, DW_AT_comp_dir, &attribute)), name);

	table->paths[file] = g_string_chunk_insert_const(strings, path);
	return table->paths[file];
}
