/*
 * A libdw handle on chosen sections. Given a whole file, libdw would inflate sections that names
 * and lines never need, and would open the files that it links to without checking what they are.
 * A view shows it no links, and lets us put together a split unit from wherever its parts lie.
 */
#pragma once

#include <elfutils/libdw.h>

#include "analyzer/symbols/elf_file.h"

enum dwarf_section {
	SECTION_INFO,
	SECTION_TYPES,
	SECTION_ABBREV,
	SECTION_STR,
	SECTION_STR_OFFSETS,
	SECTION_LINE,
	SECTION_LINE_STR,
	SECTION_ADDR,
	SECTION_RANGES,
	SECTION_RNGLISTS,
	SECTION_COUNT,
};

/** Starts zeroed. Whoever fills @sections gives it a reference to each. */
struct dwarf_view {
	GBytes *sections[SECTION_COUNT];
	/** An ELF file of just these sections. */
	GBytes *image;
	Elf *elf;
	Dwarf *dwarf;
};

/** Returns the unpacked content of `.debug_@name`, or NULL if it is absent or damaged. */
GBytes *dwarf_section_read(const struct elf_file *file, const char *name);

/** Fills the sections from @file. @suffix is "" or ".dwo". */
void dwarf_view_read(struct dwarf_view *view, const struct elf_file *file, const char *suffix);

/** Sets @view->dwarf, with the byte order of @file. From then on the sections lie in the image. */
bool dwarf_view_begin(struct dwarf_view *view, const struct elf_file *file);

/** Leaves @view zeroed. */
void dwarf_view_deinit(struct dwarf_view *view);
