/*
 * The rows of one unit's line program, kept apart by sequence. libdw sorts all sequences into one
 * list, so the rows of a function that the linker dropped, which count from address 0, fall among
 * those of real code and give wrong lines.
 */
#pragma once

#include "analyzer/symbols/dwarf_view.h"

struct line_row {
	uint64_t address;
	/** An index among the unit's source files. */
	uint32_t file;
	uint32_t line;
};

/**
 * Call before dwarf_view_begin(). libdw runs a whole program to give its list of files, so this
 * takes the programs out of @view, and each table puts back only its header. Returns them, or NULL.
 */
GBytes *line_programs_take(struct dwarf_view *view);

/** Reads what it can of the program of @unit, leaving out sequences before @first_code. */
struct line_table *line_table_create(const struct dwarf_view *view, GBytes *programs,
				     Dwarf_Die *unit, uint64_t first_code);
void line_table_destroy(struct line_table *table);

/** Returns the row that covers @address, or NULL. */
const struct line_row *line_table_find(struct line_table *table, uint64_t address);

/** Returns all @count rows, in the order of the program. */
const struct line_row *line_table_rows(const struct line_table *table, size_t *count);

/** Returns the path of a source file, absolute if the data allows, or NULL. Interned in @strings.
 */
const char *line_table_file(struct line_table *table, uint64_t file, GStringChunk *strings);
