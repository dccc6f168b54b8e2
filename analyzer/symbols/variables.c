#include "analyzer/symbols/variables.h"

#include <dwarf.h>
#include <string.h>

#include "analyzer/base/id_map.h"
#include "analyzer/symbols/module_image.h"
#include "analyzer/symbols/range_map.h"
#include "analyzer/symbols/symbol_name.h"

#define MAX_NESTING 256

struct variable_symbol {
	const char *symbol;
	struct variable variable;
};

/* Each pair of members is by whether a variable is thread-local. */
struct variable_table {
	struct module_image *image;
	/** Of struct variable_symbol. */
	GArray *symbols;
	struct range_map by_address[2];
	/** Of Dwarf_Die, and their places in it by address. NULL until needed. */
	GArray *definitions;
	struct id_map definition_ids[2];
};

static void section_add(struct variable_table *table, Elf *elf, Elf_Scn *section, size_t names)
{
	Elf_Data *entries = elf_getdata(section, NULL);
	GElf_Sym entry;

	for (int i = 0; gelf_getsym(entries, i, &entry); i++) {
		int type = GELF_ST_TYPE(entry.st_info);
		struct variable_symbol symbol = {
			elf_strptr(elf, names, entry.st_name),
			{.address = entry.st_value, .is_thread_local = type == STT_TLS},
		};

		if ((type != STT_OBJECT && type != STT_TLS) || entry.st_shndx == SHN_UNDEF ||
		    !entry.st_size || !symbol.symbol || !*symbol.symbol)
			continue;
		range_map_add(&table->by_address[type == STT_TLS], entry.st_value,
			      entry.st_value + entry.st_size, table->symbols->len);
		g_array_append_val(table->symbols, symbol);
	}
}

static void file_add(struct variable_table *table, const struct elf_file *file)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; file && (section = elf_nextscn(file->elf, section));)
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
			section_add(table, file->elf, section, header.sh_link);
}

struct variable_table *variable_table_create(struct symbolizer *symbolizer,
					     const struct module *module)
{
	struct variable_table *table = g_new0(struct variable_table, 1);

	table->image = symbolizer_image(symbolizer, module);
	table->symbols = g_array_new(FALSE, FALSE, sizeof(struct variable_symbol));
	file_add(table, table->image->mini_debug_info);
	file_add(table, table->image->debug_file);
	file_add(table, table->image->binary);
	return table;
}

void variable_table_destroy(struct variable_table *table)
{
	g_array_unref(table->symbols);
	g_clear_pointer(&table->definitions, g_array_unref);
	for (int i = 0; i < 2; i++) {
		range_map_deinit(&table->by_address[i]);
		id_map_clear(&table->definition_ids[i]);
	}
	g_free(table);
}

/* GCC numbers a C function's static variables, as in `cache.0`, and tags `title[abi:cxx11]`. */
static char *name_make(const char *symbol)
{
	char *name = symbol_name_demangle(symbol);
	char *dot = strrchr(name, '.');

	if (dot && dot > name && dot[1] && !dot[1 + strspn(dot + 1, G_CSET_DIGITS)])
		*dot = '\0';
	for (char *tag = name, *end; (tag = strstr(tag, "[abi:")) && (end = strchr(tag, ']'));)
		memmove(tag, end + 1, strlen(end + 1) + 1);
	return name;
}

struct variable *variable_table_find(struct variable_table *table, uint64_t address,
				     bool is_thread_local)
{
	const struct range_entry *range =
		range_map_find(&table->by_address[is_thread_local], address);

	if (!range)
		return NULL;

	struct variable_symbol *found =
		&g_array_index(table->symbols, struct variable_symbol, range->value);

	if (!found->variable.name) {
		g_autofree char *name = name_make(found->symbol);

		found->variable.name = g_string_chunk_insert_const(table->image->strings, name);
	}
	return &found->variable;
}

static void definition_add(struct variable_table *table, Dwarf_Die *die)
{
	Dwarf_Attribute location, entry;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr(die, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &ops, &count) || !count || count > 2)
		return;

	Dwarf_Addr address = ops->number;
	bool is_thread_local = count == 2 && (ops[1].atom == DW_OP_form_tls_address ||
					      ops[1].atom == DW_OP_GNU_push_tls_address);
	bool is_known = is_thread_local ? ops->atom == DW_OP_const4u || ops->atom == DW_OP_const8u
					: count == 1 && ops->atom == DW_OP_addr;

	if (count == 1 && ops->atom == DW_OP_addrx)
		is_known = !dwarf_getlocation_attr(&location, ops, &entry) &&
			   !dwarf_formaddr(&entry, &address);
	if (is_known && id_map_intern(&table->definition_ids[is_thread_local], address,
				      table->definitions->len) == table->definitions->len)
		g_array_append_vals(table->definitions, die, 1);
}

static void definitions_collect(struct variable_table *table, Dwarf_Die *scope, int nesting)
{
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_variable)
			definition_add(table, &child);
		else if (nesting < MAX_NESTING &&
			 (tag == DW_TAG_namespace || tag == DW_TAG_subprogram ||
			  tag == DW_TAG_lexical_block))
			definitions_collect(table, &child, nesting + 1);
	}
}

void variable_table_place(struct variable_table *table, struct variable *variable)
{
	struct dwarf_index *index = table->image->dwarf;
	Dwarf_Die unit;

	if (!index)
		return;
	if (!table->definitions) {
		table->definitions = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
		for (Dwarf_CU *cu = NULL;
		     !dwarf_get_units(dwarf_index_handle(index), cu, &cu, NULL, NULL, &unit, NULL);)
			if (unit.addr)
				definitions_collect(table, &unit, 0);
	}

	uint32_t id =
		id_map_find(&table->definition_ids[variable->is_thread_local], variable->address);
	Dwarf_Die *die = id ? &g_array_index(table->definitions, Dwarf_Die, id - 1) : NULL;
	Dwarf_Attribute file, line;
	Dwarf_Word file_number, line_number;

	if (!die ||
	    dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &file), &file_number) ||
	    dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_line, &line), &line_number) ||
	    dwarf_cu_getdwarf(file.cu) != dwarf_index_handle(index) ||
	    !dwarf_cu_die(file.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL))
		return;
	variable->file = dwarf_index_source(index, &unit, file_number);
	variable->line = variable->file ? line_number : 0;
}
