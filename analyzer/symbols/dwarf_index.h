/*
 * From an address to its functions and lines, by one file's DWARF. Units are found by their own
 * ranges, not by .debug_aranges. A unit is indexed when it is first asked about, and so is each
 * function's tree of inlined calls. Nothing is dropped before the end.
 */
#pragma once

#include "analyzer/symbols/split_dwarf.h"
#include "analyzer/symbols/symbolizer_types.h"

/** Returns the rest of a skeleton unit, which the index then owns, or NULL. */
typedef struct split_unit *(*split_unit_loader)(const struct skeleton *skeleton, void *data);

struct dwarf_sources {
	const struct elf_file *file;
	/** What dwz moved out of @file, or NULL. */
	const struct elf_file *supplement;
	/** Set where a supplement is needed and missing: names cannot be read, but lines can. */
	bool lines_only;
	split_unit_loader load_split_unit;
	void *data;
};

/** Returns NULL if the data cannot be read. Names and paths are interned in @strings. */
struct dwarf_index *dwarf_index_create(const struct dwarf_sources *sources, GStringChunk *strings);
void dwarf_index_destroy(struct dwarf_index *index);

/**
 * Appends at least one struct frame to @frames, innermost first, with what is known of `function`,
 * `file`, `line` and `inlined`. Returns whether the last one's name came from a mangled name.
 */
bool dwarf_index_resolve(struct dwarf_index *index, uint64_t address, GArray *frames);

/** Gets the names of an inlined function and of the one whose code holds it. False stops. */
typedef bool (*inlined_call_visitor)(const char *function, const char *host, void *data);

/** Visits every inlined call. Names are interned; @host may be NULL. False if it was stopped. */
bool dwarf_index_visit_inlined(struct dwarf_index *index, inlined_call_visitor visit, void *data);

/** Returns the interned path of the first unit, in the linker's order, that is wanted, or NULL. */
const char *dwarf_index_first_source(struct dwarf_index *index, bool (*is_wanted)(const char *));

/** Has the loader called for every skeleton unit. */
void dwarf_index_load_split_units(struct dwarf_index *index);

Dwarf *dwarf_index_handle(const struct dwarf_index *index);

/** Returns the interned path of one of the source files of @unit, which needs no code, or NULL. */
const char *dwarf_index_source(struct dwarf_index *index, Dwarf_Die *unit, uint64_t file);
