#include "analyzer/symbols/split_dwarf.h"

#include <dwarf.h>
#include <string.h>

#define INDEX_HEADER_BYTES 16
#define RNGLISTS_HEADER_BYTES 12
/* The columns of a package's index, as DWARF 5 numbers them. The first three are GNU's too. */
#define COLUMN_INFO 1
#define COLUMN_ABBREV 3
#define COLUMN_STR_OFFSETS 6
#define COLUMN_RNGLISTS 8
#define MAX_COLUMNS 16

static const char *string_attribute(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

static uint64_t offset_attribute(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? 0 : value;
}

static uint64_t unit_id(Dwarf_Die *die)
{
	uint64_t id = 0;

	/* Asking for the split DIE too would make libdw look for the file itself. */
	dwarf_cu_info(die->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
	return id;
}

bool skeleton_init(struct skeleton *skeleton, const struct dwarf_view *view, Dwarf_Die *die)
{
	const char *path = string_attribute(die, DW_AT_dwo_name);

	*skeleton = (struct skeleton){
		.view = view,
		.die = *die,
		.id = unit_id(die),
		.path = path ? path : string_attribute(die, DW_AT_GNU_dwo_name),
		.folder = string_attribute(die, DW_AT_comp_dir),
	};
	return skeleton->path;
}

struct split_file *split_file_create(struct elf_file *file)
{
	struct split_file *source = g_new0(struct split_file, 1);

	source->file = file;
	source->index = dwarf_section_read(file, "cu_index");
	dwarf_view_read(&source->parts, file, ".dwo");
	return source;
}

void split_file_destroy(struct split_file *source)
{
	if (!source)
		return;
	g_bytes_unref(source->index);
	dwarf_view_deinit(&source->parts);
	elf_file_close(source->file);
	g_free(source);
}

/* Reads a number of @width bytes in this machine's byte order, or 0 past the end. */
static uint64_t number_at(GBytes *content, uint64_t offset, size_t width)
{
	const void *bytes = content ? g_bytes_get_region(content, 1, offset, width) : NULL;
	uint32_t narrow;
	uint64_t wide;

	if (!bytes)
		return 0;
	memcpy(width == sizeof(wide) ? (void *)&wide : (void *)&narrow, bytes, width);
	return width == sizeof(wide) ? wide : narrow;
}

/* Narrows *@content to at most @size bytes from @offset. */
static void section_narrow(GBytes **content, uint64_t offset, uint64_t size)
{
	g_autoptr(GBytes) whole = g_steal_pointer(content);
	size_t whole_size = whole ? g_bytes_get_size(whole) : 0;

	if (offset < whole_size)
		*content = g_bytes_new_from_bytes(whole, offset, MIN(size, whole_size - offset));
}

/*
 * An index has a header, a hash table of unit ids, a row number for each of its slots, the
 * columns' kinds, and then a table of offsets and one of sizes.
 */
static bool package_narrow(GBytes *index, uint64_t id, struct dwarf_view *view)
{
	uint64_t columns = number_at(index, 4, 4), units = number_at(index, 8, 4);
	uint64_t slots = number_at(index, 12, 4), kinds = INDEX_HEADER_BYTES + 12 * slots;
	uint64_t row = 0;

	if (columns > MAX_COLUMNS || kinds > g_bytes_get_size(index))
		return false;
	for (uint64_t slot = 0; slot < slots && !row; slot++) {
		if (number_at(index, INDEX_HEADER_BYTES + 8 * slot, 8) == id)
			row = number_at(index, INDEX_HEADER_BYTES + 8 * slots + 4 * slot, 4);
	}
	for (uint64_t column = 0; row && column < columns; column++) {
		uint64_t kind = number_at(index, kinds + 4 * column, 4);
		uint64_t cell = kinds + 4 * (row * columns + column);
		enum dwarf_section section = kind == COLUMN_INFO          ? SECTION_INFO
					     : kind == COLUMN_ABBREV      ? SECTION_ABBREV
					     : kind == COLUMN_STR_OFFSETS ? SECTION_STR_OFFSETS
					     : kind == COLUMN_RNGLISTS    ? SECTION_RNGLISTS
									  : SECTION_COUNT;

		if (section != SECTION_COUNT)
			section_narrow(&view->sections[section], number_at(index, cell, 4),
				       number_at(index, cell + 4 * units * columns, 4));
	}
	/* A package's type units need abbreviations of their own. */
	g_clear_pointer(&view->sections[SECTION_TYPES], g_bytes_unref);
	return row;
}

/* Addresses stay in the linked file, and before DWARF 5 so do lists of ranges. */
static void skeleton_lend(const struct skeleton *skeleton, enum dwarf_section section,
			  uint64_t offset, struct dwarf_view *view)
{
	GBytes *content = skeleton->view->sections[section];

	g_bytes_unref(view->sections[section]);
	view->sections[section] = content ? g_bytes_ref(content) : NULL;
	section_narrow(&view->sections[section], offset, UINT64_MAX);
}

static bool split_unit_find_die(struct split_unit *unit, uint64_t id)
{
	uint8_t type;

	for (Dwarf_CU *cu = NULL; !dwarf_get_units(unit->view.dwarf, cu, &cu, &unit->version, &type,
						   &unit->die, NULL);) {
		if (type == DW_UT_split_compile && unit_id(&unit->die) == id)
			return true;
	}
	return false;
}

struct split_unit *split_unit_create(const struct split_file *source,
				     const struct skeleton *skeleton)
{
	struct split_unit *unit = g_new0(struct split_unit, 1);
	Dwarf_Die die = skeleton->die;

	for (int i = 0; i < SECTION_COUNT; i++) {
		if (source->parts.sections[i])
			unit->view.sections[i] = g_bytes_ref(source->parts.sections[i]);
	}
	skeleton_lend(skeleton, SECTION_ADDR,
		      offset_attribute(&die, dwarf_hasattr(&die, DW_AT_addr_base)
						     ? DW_AT_addr_base
						     : DW_AT_GNU_addr_base),
		      &unit->view);
	skeleton_lend(skeleton, SECTION_RANGES, offset_attribute(&die, DW_AT_GNU_ranges_base),
		      &unit->view);
	if (dwarf_lowpc(&die, &unit->base_address))
		unit->base_address = 0;
	if ((!source->index || package_narrow(source->index, skeleton->id, &unit->view)) &&
	    dwarf_view_begin(&unit->view, source->file) && split_unit_find_die(unit, skeleton->id))
		return unit;
	split_unit_destroy(unit);
	return NULL;
}

void split_unit_destroy(struct split_unit *unit)
{
	if (!unit)
		return;
	dwarf_view_deinit(&unit->view);
	g_free(unit);
}

ptrdiff_t split_unit_ranges(const struct split_unit *unit, Dwarf_Die *die, ptrdiff_t offset,
			    Dwarf_Addr *base, Dwarf_Addr *low, Dwarf_Addr *high)
{
	Dwarf_Attribute list;

	if (offset || !unit->base_address || !dwarf_attr(die, DW_AT_ranges, &list))
		return dwarf_ranges(die, offset, base, low, high);

	/* libdw starts a list at base 0, but resumes one at the base that it is given. */
	if (unit->version >= 5) {
		offset = offset_attribute(die, DW_AT_ranges);
		if (dwarf_whatform(&list) == DW_FORM_rnglistx)
			offset = RNGLISTS_HEADER_BYTES +
				 number_at(unit->view.sections[SECTION_RNGLISTS],
					   RNGLISTS_HEADER_BYTES + 4 * (uint64_t)offset, 4);
		*base = unit->base_address;
		return dwarf_ranges(die, offset, base, low, high);
	}
	/* An older list may start at offset 0, so it cannot be resumed. All of it is relative. */
	offset = dwarf_ranges(die, 0, base, low, high);
	if (offset > 0 && !*base) {
		*base = unit->base_address;
		*low += *base;
		*high += *base;
	}
	return offset;
}
