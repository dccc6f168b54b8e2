#include "analyzer/symbols/dwarf_die.h"

#include <dwarf.h>

Dwarf_Die *die_follow(Dwarf_Die *die, unsigned name, Dwarf_Die *target)
{
	Dwarf_Attribute attribute;

	if (!dwarf_attr(die, name, &attribute))
		return NULL;
	/* libdw 0.188 looks for these in the referring file. GNU's form means the same. */
	if (attribute.form == DW_FORM_ref_sup4 || attribute.form == DW_FORM_ref_sup8)
		attribute.form = DW_FORM_GNU_ref_alt;
	return dwarf_formref_die(&attribute, target);
}

static Dwarf_Die *die_follow_origin(Dwarf_Die *die, Dwarf_Die *origin)
{
	return die_follow(die,
			  dwarf_hasattr(die, DW_AT_abstract_origin) ? DW_AT_abstract_origin
								    : DW_AT_specification,
			  origin);
}

const char *die_string(const Dwarf_Die *die, unsigned name)
{
	Dwarf_Die holder = *die;
	Dwarf_Attribute attribute;

	for (int i = 0; i < DIE_MAX_REFERENCES; i++) {
		if (dwarf_attr(&holder, name, &attribute))
			return dwarf_formstring(&attribute);
		if (!die_follow_origin(&holder, &holder))
			break;
	}
	return NULL;
}

const char *die_name(const Dwarf_Die *die)
{
	return die_string(die, DW_AT_name);
}

Dwarf_Die *die_type(Dwarf_Die *die, Dwarf_Die *type)
{
	return die_follow(die, DW_AT_type, type);
}

Dwarf_Die die_declaration(Dwarf_Die *die)
{
	Dwarf_Die declaration = *die, next;

	for (int i = 0; i < DIE_MAX_REFERENCES; i++) {
		if (!die_follow_origin(&declaration, &next) &&
		    (dwarf_hasattr(&declaration, DW_AT_name) ||
		     !die_follow(&declaration, DW_AT_signature, &next)))
			break;
		declaration = next;
	}
	return declaration;
}
