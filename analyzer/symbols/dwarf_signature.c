#include "analyzer/symbols/dwarf_signature.h"

#include <dwarf.h>
#include <string.h>

#include "analyzer/symbols/dwarf_die.h"
#include "analyzer/symbols/symbolizer_types.h"

/* Looks through typedefs and qualifiers, and notes a `size_t` among them. Returns NULL for void. */
static Dwarf_Die *type_strip(Dwarf_Die *type, bool *is_size_type)
{
	for (int i = 0; type && i < DIE_MAX_REFERENCES; i++) {
		int tag = dwarf_tag(type);

		*is_size_type |= !g_strcmp0(die_name(type), "size_t");
		if (tag != DW_TAG_typedef && tag != DW_TAG_const_type &&
		    tag != DW_TAG_volatile_type && tag != DW_TAG_restrict_type)
			break;
		type = die_type(type, type);
	}
	return type;
}

/* The traits of a function that returns @type. */
static uint8_t result_traits(Dwarf_Die *type)
{
	bool is_size_type = false;

	type = type_strip(type, &is_size_type);
	if (!type || dwarf_tag(type) != DW_TAG_pointer_type)
		return 0;
	type = type_strip(die_type(type, type), &is_size_type);
	if (!type)
		return SIGNATURE_RETURNS_POINTER | SIGNATURE_RETURNS_UNTYPED;
	if (dwarf_tag(type) == DW_TAG_base_type && dwarf_bytesize(type) == 1)
		return SIGNATURE_RETURNS_POINTER | SIGNATURE_RETURNS_BYTES;
	return SIGNATURE_RETURNS_POINTER;
}

static bool name_has_any(const char *name, const char *const *parts)
{
	for (; *parts; parts++)
		if (strstr(name, *parts))
			return true;
	return false;
}

static bool pointer_is_to_data(Dwarf_Die *pointer, bool is_first)
{
	Dwarf_Die target;

	if (!die_type(pointer, &target))
		return false;
	return !is_first || result_traits(pointer) != SIGNATURE_RETURNS_POINTER;
}

static uint8_t parameter_traits(Dwarf_Die *parameter, bool is_first)
{
	static const char *const amounts[] = {"size",  "sz",    "len",    "bytes",
					      "count", "nmemb", "amount", NULL};
	static const char *const positions[] = {"index", "idx",  "key",   "hash",  "offset",
						"pos",   "slot", "depth", "level", NULL};
	g_autofree char *name = g_ascii_strdown(die_name(parameter) ?: "", -1);
	bool is_size_type = false;
	Dwarf_Die storage;
	Dwarf_Die *type = type_strip(die_type(parameter, &storage), &is_size_type);

	if (!type)
		return 0;
	if (dwarf_tag(type) == DW_TAG_pointer_type)
		return pointer_is_to_data(type, is_first) ? SIGNATURE_TAKES_DATA : 0;
	/* Rust's allocators take the size and the alignment as one value. */
	if (dwarf_tag(type) != DW_TAG_base_type)
		return g_strcmp0(die_name(type), "Layout") ? 0 : SIGNATURE_TAKES_SIZE;
	if (name_has_any(name, amounts) || !strcmp(name, "n") ||
	    (is_size_type && !name_has_any(name, positions)))
		return SIGNATURE_TAKES_SIZE;
	return 0;
}

uint8_t dwarf_signature(Dwarf_Die *function)
{
	Dwarf_Die declaration = die_declaration(function), type, child;
	uint8_t traits = result_traits(die_type(function, &type) ?: die_type(&declaration, &type));
	bool is_first = true;

	for (int end = !traits || dwarf_child(function, &child); !end;
	     end = dwarf_siblingof(&child, &child)) {
		if (dwarf_tag(&child) == DW_TAG_formal_parameter) {
			traits |= parameter_traits(&child, is_first);
			is_first = false;
		}
	}
	return traits | SIGNATURE_IS_KNOWN;
}
