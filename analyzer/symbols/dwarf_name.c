#include "analyzer/symbols/dwarf_name.h"

#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

#include "analyzer/symbols/dwarf_die.h"
#include "analyzer/symbols/dwarf_signature.h"
#include "analyzer/symbols/symbol_name.h"

/* Damaged data may refer to itself. This bounds the work for one name, and so its depth. */
#define MAX_STEPS 1000

struct dwarf_namer {
	GStringChunk *strings;
	/** By the address of a function's DIE, struct dwarf_name. */
	GHashTable *names;
	/** By the address of a scope's DIE, an array of its children. */
	GHashTable *children;
	/** By the address of a unit's DIE, whether it describes types. */
	GHashTable *typed_units;
	int steps_left;
};

/* GCC's spellings, and the demangler's. */
static const char *const base_types[][2] = {
	{"long int", "long"},
	{"long unsigned int", "unsigned long"},
	{"long long int", "long long"},
	{"long long unsigned int", "unsigned long long"},
	{"short int", "short"},
	{"short unsigned int", "unsigned short"},
	{"__int128 unsigned", "unsigned __int128"},
};

static void type_append(struct dwarf_namer *namer, GString *out, Dwarf_Die *type,
			const char *declarator);
static bool function_append(struct dwarf_namer *namer, GString *out, Dwarf_Die *function,
			    int language);

struct dwarf_namer *dwarf_namer_create(GStringChunk *strings)
{
	struct dwarf_namer *namer = g_new0(struct dwarf_namer, 1);

	namer->strings = strings;
	namer->names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	namer->children = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	namer->typed_units = g_hash_table_new(NULL, NULL);
	return namer;
}

void dwarf_namer_destroy(struct dwarf_namer *namer)
{
	g_hash_table_unref(namer->typed_units);
	g_hash_table_unref(namer->children);
	g_hash_table_unref(namer->names);
	g_free(namer);
}

static GArray *die_children(struct dwarf_namer *namer, Dwarf_Die *scope)
{
	GArray *children = g_hash_table_lookup(namer->children, scope->addr);
	Dwarf_Die child;

	if (children)
		return children;
	children = g_array_new(false, false, sizeof(Dwarf_Die));
	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child))
		g_array_append_val(children, child);
	g_hash_table_insert(namer->children, scope->addr, children);
	return children;
}

/* Finds the nearest scope around @die that is no mere block. False if that is the unit. */
static bool die_parent(struct dwarf_namer *namer, Dwarf_Die *die, Dwarf_Die *parent)
{
	Dwarf_Die scope;
	bool is_found = false;

	if (!dwarf_diecu(die, &scope, NULL, NULL))
		return false;
	for (;;) {
		GArray *children = die_children(namer, &scope);
		guint begin = 0, end = children->len;

		while (begin < end) {
			guint middle = begin + (end - begin) / 2;

			if (g_array_index(children, Dwarf_Die, middle).addr <= die->addr)
				begin = middle + 1;
			else
				end = middle;
		}
		if (!end)
			return false;
		scope = g_array_index(children, Dwarf_Die, end - 1);
		if (scope.addr == die->addr)
			return is_found;
		if (dwarf_tag(&scope) != DW_TAG_lexical_block) {
			*parent = scope;
			is_found = true;
		}
	}
}

/* Looks through typedefs and qualifiers. Returns NULL for void. */
static Dwarf_Die *type_unqualified(Dwarf_Die *type)
{
	for (int i = 0; type && i < DIE_MAX_REFERENCES; i++) {
		int tag = dwarf_tag(type);
		Dwarf_Die target;

		if (tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
		    tag != DW_TAG_typedef)
			break;
		if (!die_type(type, &target))
			return NULL;
		/* An unnamed struct goes by its typedef. */
		if (tag == DW_TAG_typedef && !die_name(&target) &&
		    dwarf_hasattr(&target, DW_AT_decl_line))
			break;
		*type = target;
	}
	return type;
}

static bool is_const_this(Dwarf_Die *parameter)
{
	Dwarf_Die type;

	return type_unqualified(die_type(parameter, &type)) && die_type(&type, &type) &&
	       dwarf_tag(&type) == DW_TAG_const_type;
}

/* Returns whether there is a `this` that points to const. */
static bool parameter_list_append(struct dwarf_namer *namer, GString *out, Dwarf_Die *list)
{
	bool is_const = false;
	Dwarf_Die child, type;

	for (int end = dwarf_child(list, &child); !end && namer->steps_left-- > 0;
	     end = dwarf_siblingof(&child, &child)) {
		const char *separator = out->str[out->len - 1] == '(' ? "" : ", ";
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_GNU_formal_parameter_pack) {
			parameter_list_append(namer, out, &child);
		} else if (tag == DW_TAG_unspecified_parameters) {
			g_string_append_printf(out, "%s...", separator);
		} else if (tag == DW_TAG_formal_parameter) {
			if (dwarf_hasattr(&child, DW_AT_artificial)) {
				is_const |= is_const_this(&child);
				continue;
			}
			g_string_append(out, separator);
			type_append(namer, out, type_unqualified(die_type(&child, &type)), "");
		}
	}
	return is_const;
}

static bool has_typed_child(struct dwarf_namer *namer, Dwarf_Die *scope)
{
	GArray *children = die_children(namer, scope);

	for (guint i = 0; i < children->len; i++) {
		Dwarf_Die *child = &g_array_index(children, Dwarf_Die, i);

		if (dwarf_hasattr(child, DW_AT_type) || dwarf_hasattr(child, DW_AT_byte_size) ||
		    dwarf_tag(child) == DW_TAG_unspecified_parameters)
			return true;
	}
	return false;
}

/* In a unit made with -g1 or -gline-tables-only, every function seems to have no parameters. */
static bool parameters_are_known(struct dwarf_namer *namer, Dwarf_Die *function)
{
	Dwarf_Die unit;
	void *is_typed;

	if (dwarf_tag(function) != DW_TAG_subprogram || dwarf_hasattr(function, DW_AT_type) ||
	    has_typed_child(namer, function))
		return true;
	if (!dwarf_diecu(function, &unit, NULL, NULL))
		return false;
	if (!g_hash_table_lookup_extended(namer->typed_units, unit.addr, NULL, &is_typed)) {
		is_typed = GINT_TO_POINTER(has_typed_child(namer, &unit));
		g_hash_table_insert(namer->typed_units, unit.addr, is_typed);
	}
	return is_typed;
}

static bool parameters_append(struct dwarf_namer *namer, GString *out, Dwarf_Die *function)
{
	if (!parameters_are_known(namer, function))
		return false;
	g_string_append_c(out, '(');

	bool is_const = parameter_list_append(namer, out, function);

	g_string_append_c(out, ')');
	return is_const;
}

/* The demangler also numbers lambdas, but the debug data does not tell that number. */
static void unnamed_class_append(struct dwarf_namer *namer, GString *out, Dwarf_Die *class)
{
	Dwarf_Die child;

	for (int end = dwarf_child(class, &child); !end; end = dwarf_siblingof(&child, &child)) {
		const char *name = die_name(&child);

		if (name && g_str_has_prefix(name, "operator()")) {
			g_string_append(out, "{lambda");
			parameters_append(namer, out, &child);
			g_string_append_c(out, '}');
			return;
		}
	}
	g_string_append(out, "{unnamed type}");
}

static void scope_append(struct dwarf_namer *namer, GString *out, Dwarf_Die *scope, int language);

static void qualifier_append(struct dwarf_namer *namer, GString *out, Dwarf_Die *die, int language)
{
	Dwarf_Die parent;

	if (namer->steps_left-- > 0 && die_parent(namer, die, &parent)) {
		scope_append(namer, out, &parent, language);
		g_string_append(out, "::");
	}
}

static void scope_append(struct dwarf_namer *namer, GString *out, Dwarf_Die *scope, int language)
{
	Dwarf_Die declaration = die_declaration(scope);
	const char *name = die_name(&declaration);
	int tag = dwarf_tag(&declaration);

	if (tag == DW_TAG_subprogram) {
		function_append(namer, out, scope, language);
		return;
	}
	qualifier_append(namer, out, &declaration, language);
	if (name)
		g_string_append(out, name);
	else if (tag == DW_TAG_namespace)
		g_string_append(out, "(anonymous namespace)");
	else
		unnamed_class_append(namer, out, &declaration);
}

static void base_type_append(GString *out, const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(base_types); i++) {
		if (!g_strcmp0(name, base_types[i][0]))
			name = base_types[i][1];
	}
	g_string_append(out, name ? name : "?");
}

static void array_bounds_append(GString *out, Dwarf_Die *array)
{
	Dwarf_Die child;

	for (int end = dwarf_child(array, &child); !end; end = dwarf_siblingof(&child, &child)) {
		Dwarf_Attribute attribute;
		Dwarf_Word last;

		if (dwarf_formudata(dwarf_attr(&child, DW_AT_upper_bound, &attribute), &last))
			g_string_append(out, "[]");
		else
			g_string_append_printf(out, "[%" PRIu64 "]", last + 1);
	}
}

/* Writes what @type adds to the type that it is made from. False if it is made from none. */
static bool declarator_wrap(struct dwarf_namer *namer, GString *out, Dwarf_Die *type,
			    const char *inner)
{
	Dwarf_Die class;

	switch (dwarf_tag(type)) {
	case DW_TAG_pointer_type:
		g_string_append(out, "*");
		break;
	case DW_TAG_reference_type:
		g_string_append(out, "&");
		break;
	case DW_TAG_rvalue_reference_type:
		g_string_append(out, "&&");
		break;
	case DW_TAG_const_type:
		g_string_append(out, " const");
		break;
	case DW_TAG_volatile_type:
		g_string_append(out, " volatile");
		break;
	case DW_TAG_restrict_type:
		break;
	case DW_TAG_ptr_to_member_type:
		g_string_append_c(out, ' ');
		type_append(namer, out, die_follow(type, DW_AT_containing_type, &class), "::*");
		break;
	case DW_TAG_subroutine_type:
		g_string_append_printf(out, " (%s)", inner + (inner[0] == ' '));
		if (parameters_append(namer, out, type))
			g_string_append(out, " const");
		return true;
	case DW_TAG_array_type:
		g_string_append_printf(out, " (%s) ", inner);
		array_bounds_append(out, type);
		return true;
	default:
		return false;
	}
	g_string_append(out, inner);
	return true;
}

static void type_append(struct dwarf_namer *namer, GString *out, Dwarf_Die *type,
			const char *declarator)
{
	g_autoptr(GString) outer = g_string_new(NULL);
	int tag = type ? dwarf_tag(type) : 0;
	Dwarf_Die next;

	if (namer->steps_left-- <= 0)
		return;
	if (type && declarator_wrap(namer, outer, type, declarator)) {
		type_append(namer, out, die_type(type, &next), outer->str);
		return;
	}
	if (tag == DW_TAG_typedef) {
		Dwarf_Die *target = die_type(type, &next);

		if (!target || die_name(target) || !dwarf_hasattr(target, DW_AT_decl_line)) {
			type_append(namer, out, target, declarator);
			return;
		}
	}
	if (!type)
		g_string_append(out, "void");
	else if (tag == DW_TAG_base_type || tag == DW_TAG_unspecified_type)
		base_type_append(out, die_name(type));
	else
		scope_append(namer, out, type, DW_LANG_C_plus_plus);
	g_string_append(out, declarator);
}

/* Returns NULL if @function has no linkage name that can be demangled. */
static char *demangled_name(Dwarf_Die *function)
{
	const char *symbol = die_string(function, DW_AT_linkage_name);

	if (!symbol)
		symbol = die_string(function, DW_AT_MIPS_linkage_name);
	if (!symbol || !symbol_name_is_mangled(symbol))
		return NULL;

	g_autofree char *name = symbol_name_demangle(symbol);

	return symbol_name_is_mangled(name) ? NULL : g_steal_pointer(&name);
}

/* Units that dwz shares between others have no language. */
static int die_language(Dwarf_Die *die, int fallback)
{
	Dwarf_Die unit;
	int language = dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;

	return language > 0 ? language : fallback;
}

static bool is_cxx(int language)
{
	/* DW_LANG_C_plus_plus_17 and _20, which older headers lack. */
	return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
	       language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
	       language == 0x2a || language == 0x2b;
}

/* What can be linked against, yet has no mangled name, is `extern "C"` or main. */
static bool has_c_linkage(struct dwarf_namer *namer, Dwarf_Die *declaration, const char *name)
{
	Dwarf_Die parent;

	return dwarf_hasattr(declaration, DW_AT_external) && !strchr(name, '<') &&
	       (!die_parent(namer, declaration, &parent) || dwarf_tag(&parent) == DW_TAG_namespace);
}

/* Returns whether the name was a mangled one. */
static bool function_append(struct dwarf_namer *namer, GString *out, Dwarf_Die *function,
			    int language)
{
	g_autofree char *demangled = demangled_name(function);

	if (demangled) {
		g_string_append(out, demangled);
		return true;
	}

	Dwarf_Die declaration = die_declaration(function);
	const char *name = die_name(function);

	language = die_language(&declaration, language);
	if (!name)
		return false;
	if (symbol_name_is_region(name)) {
		g_autofree char *host = symbol_name_demangle(name);

		g_string_append(out, host);
	} else if (is_cxx(language) && !has_c_linkage(namer, &declaration, name)) {
		qualifier_append(namer, out, &declaration, language);
		g_string_append(out, name);
		if (parameters_append(namer, out, &declaration))
			g_string_append(out, " const");
	} else {
		g_string_append(out, name);
	}
	return false;
}

/* An inlined call or a clone may lack parameters that the function was written with. */
static uint8_t signature_find(struct dwarf_namer *namer, Dwarf_Die function)
{
	Dwarf_Die origin;

	for (int i = 0;
	     i < DIE_MAX_REFERENCES && die_follow(&function, DW_AT_abstract_origin, &origin); i++)
		function = origin;
	return parameters_are_known(namer, &function) ? dwarf_signature(&function) : 0;
}

const struct dwarf_name *dwarf_namer_name(struct dwarf_namer *namer, Dwarf_Die *function)
{
	Dwarf_Die origin = *function;

	/* All the inlined calls of a function share one entry. */
	if (dwarf_tag(function) == DW_TAG_inlined_subroutine &&
	    !die_follow(function, DW_AT_abstract_origin, &origin))
		origin = *function;

	struct dwarf_name *name = g_hash_table_lookup(namer->names, origin.addr);

	if (name)
		return name;

	g_autoptr(GString) text = g_string_new(NULL);

	namer->steps_left = MAX_STEPS;
	name = g_new0(struct dwarf_name, 1);
	name->is_demangled = function_append(namer, text, &origin, die_language(function, 0));
	name->is_region = symbol_name_is_region(die_name(&origin) ?: "");
	name->signature = signature_find(namer, origin);
	if (text->len && namer->steps_left >= 0)
		name->text = g_string_chunk_insert_const(namer->strings, text->str);
	g_hash_table_insert(namer->names, origin.addr, name);
	return name;
}
