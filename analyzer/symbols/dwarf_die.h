/* Follows the references between DIEs, which in damaged data may lead in circles. */
#pragma once

#include <elfutils/libdw.h>

#define DIE_MAX_REFERENCES 16

/** Returns @target, or NULL if @die has no reference of that @name. They may be the same. */
Dwarf_Die *die_follow(Dwarf_Die *die, unsigned name, Dwarf_Die *target);
Dwarf_Die *die_type(Dwarf_Die *die, Dwarf_Die *type);

/** Returns an attribute of @die, or of the declarations that it completes, or NULL. */
const char *die_string(const Dwarf_Die *die, unsigned name);
const char *die_name(const Dwarf_Die *die);

/** The first declaration is the one that lies in the scope where the programmer put it. */
Dwarf_Die die_declaration(Dwarf_Die *die);
