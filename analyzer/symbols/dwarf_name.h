/*
 * Names the function of a DIE. GCC gives no linkage name to what cannot be linked against: lambdas,
 * static functions, anonymous namespaces and templates over them. Their names are put together from
 * the scopes around them, and spelled as the demangler would.
 */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct dwarf_name {
	/** Interned, or NULL. */
	const char *text;
	/** Whether it came from a mangled name, and so cannot be bettered. */
	bool is_demangled;
	/** Whether the compiler made the function out of an OpenMP region. */
	bool is_region;
	/** Of enum signature_trait. */
	uint8_t signature;
};

/** Interns names in @strings. Remembers every name, and the children of each scope that it read. */
struct dwarf_namer *dwarf_namer_create(GStringChunk *strings);
void dwarf_namer_destroy(struct dwarf_namer *namer);

/** @function is a subprogram or an inlined call. */
const struct dwarf_name *dwarf_namer_name(struct dwarf_namer *namer, Dwarf_Die *function);
