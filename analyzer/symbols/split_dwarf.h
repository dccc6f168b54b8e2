/* The part of a unit that -gsplit-dwarf leaves in a .dwo file, or that dwp packs into a .dwp file.
 */
#pragma once

#include "analyzer/symbols/dwarf_view.h"

/** What the linked file keeps of such a unit. */
struct skeleton {
	const struct dwarf_view *view;
	Dwarf_Die die;
	uint64_t id;
	/** The .dwo file, as the compiler named it. */
	const char *path;
	/** Where the compiler ran, or NULL. */
	const char *folder;
};

/** A .dwo or .dwp file. */
struct split_file {
	struct elf_file *file;
	struct dwarf_view parts;
	/** A package's table of units, or NULL. */
	GBytes *index;
};

struct split_unit {
	struct dwarf_view view;
	Dwarf_Die die;
	/** What the unit's address ranges count from. */
	uint64_t base_address;
	uint16_t version;
};

/** Returns whether the unit of @die, in @view, is a skeleton. */
bool skeleton_init(struct skeleton *skeleton, const struct dwarf_view *view, Dwarf_Die *die);

/** Takes @file. */
struct split_file *split_file_create(struct elf_file *file);
void split_file_destroy(struct split_file *source);

/** Returns the unit of @source that has @skeleton's id, or NULL. It may outlive @source. */
struct split_unit *split_unit_create(const struct split_file *source,
				     const struct skeleton *skeleton);
void split_unit_destroy(struct split_unit *unit);

/** dwarf_ranges() for a DIE of @unit, which libdw does not know to be tied to a skeleton. */
ptrdiff_t split_unit_ranges(const struct split_unit *unit, Dwarf_Die *die, ptrdiff_t offset,
			    Dwarf_Addr *base, Dwarf_Addr *low, Dwarf_Addr *high);
