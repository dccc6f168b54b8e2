#include "analyzer/symbols/symbol_table.h"

#include <string.h>

#include "analyzer/symbols/range_map.h"
#include "analyzer/symbols/symbol_name.h"

#define VERSION_HIDDEN 0x8000
#define MAX_STUB_BYTES 80

/* Start-up code of the compiler and the loader, which has no size in any build. */
static const char *const stubs[] = {"_dl_start_user",        "_init",       "_fini",
				    "__do_global_dtors_aux", "frame_dummy", "register_tm_clones",
				    "deregister_tm_clones",  NULL};

struct symbol_table {
	GArray *symbols;
	/** Built at the first look-up. Values index @symbols, which is then sorted by address. */
	struct range_map by_address;
	bool is_indexed;
};

struct symbol_table *symbol_table_create(void)
{
	struct symbol_table *table = g_new0(struct symbol_table, 1);

	table->symbols = g_array_new(false, false, sizeof(struct symbol));
	return table;
}

void symbol_table_destroy(struct symbol_table *table)
{
	range_map_deinit(&table->by_address);
	g_array_unref(table->symbols);
	g_free(table);
}

/* Assembly routines often have no type. Without a size they are mere labels, and name nothing. */
static bool is_function(Elf *elf, const GElf_Sym *entry)
{
	int type = GELF_ST_TYPE(entry->st_info);
	GElf_Shdr section;

	if (entry->st_shndx == SHN_UNDEF)
		return false;
	if (type == STT_FUNC || type == STT_GNU_IFUNC)
		return true;
	return type == STT_NOTYPE && gelf_getshdr(elf_getscn(elf, entry->st_shndx), &section) &&
	       section.sh_flags & SHF_EXECINSTR;
}

static void section_add(struct symbol_table *table, const struct elf_file *file, Elf_Scn *section,
			const GElf_Shdr *header)
{
	bool is_dynamic = header->sh_type == SHT_DYNSYM;
	Elf_Data *entries = elf_getdata(section, NULL);
	Elf_Data *versions =
		is_dynamic ? elf_getdata(elf_file_section(file, ".gnu.version"), NULL) : NULL;
	GElf_Sym entry;

	for (int i = 0; gelf_getsym(entries, i, &entry); i++) {
		if (!is_function(file->elf, &entry))
			continue;

		GElf_Versym version;
		struct symbol symbol = {
			.name = elf_strptr(file->elf, header->sh_link, entry.st_name),
			.address = entry.st_value,
			.size = entry.st_size,
			.is_exported = is_dynamic,
			.is_local = GELF_ST_BIND(entry.st_info) == STB_LOCAL,
			.is_obsolete =
				gelf_getversym(versions, i, &version) && version & VERSION_HIDDEN,
			.is_indirect = GELF_ST_TYPE(entry.st_info) == STT_GNU_IFUNC,
		};

		if (!symbol.name || !symbol.name[0] ||
		    (GELF_ST_TYPE(entry.st_info) == STT_NOTYPE && !symbol.size &&
		     !g_strv_contains(stubs, symbol.name)))
			continue;

		const char *at = strchr(symbol.name, '@');

		symbol.is_obsolete |= at && at[1] != '@';
		g_array_append_val(table->symbols, symbol);
	}
}

void symbol_table_add_file(struct symbol_table *table, const struct elf_file *file)
{
	g_assert(!table->is_indexed);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		GElf_Shdr header;

		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
			section_add(table, file, section, &header);
	}
}

/* Negative if @a is the better name for their code: `strdup` for `__strdup`, `free` for `cfree`. */
static int alias_compare(const struct symbol *a, const struct symbol *b)
{
	int order = a->is_local - b->is_local;

	if (!order)
		order = a->is_obsolete - b->is_obsolete;
	if (!order)
		order = b->is_exported - a->is_exported;
	if (!order)
		order = (int)strspn(a->name, "_") - (int)strspn(b->name, "_");
	if (!order)
		order = (int)symbol_name_stem(a->name, NULL) - (int)symbol_name_stem(b->name, NULL);
	return order ? order : strcmp(a->name, b->name);
}

static bool are_aliases(const struct symbol *a, const struct symbol *b)
{
	return a->address == b->address && a->size == b->size;
}

static int symbol_compare(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return (a->size > b->size) - (a->size < b->size);
}

void symbol_table_index(struct symbol_table *table)
{
	size_t total;
	const struct symbol *symbols = symbol_table_all(table, &total);

	if (table->is_indexed)
		return;
	g_array_sort(table->symbols, symbol_compare);
	for (guint i = 0; i < total; i++) {
		if (!i || !are_aliases(&symbols[i - 1], &symbols[i]))
			range_map_add(&table->by_address, symbols[i].address,
				      symbols[i].address + symbols[i].size, i);
	}
	table->is_indexed = true;
}

const struct symbol *symbol_table_aliases(struct symbol_table *table, uint64_t address,
					  size_t *count)
{
	size_t total;
	const struct symbol *symbols = symbol_table_all(table, &total);

	symbol_table_index(table);

	const struct range_entry *range = range_map_find(&table->by_address, address);

	*count = 0;
	if (!range)
		return NULL;

	const struct symbol *first = &symbols[range->value];

	while (range->value + *count < total && are_aliases(first, &first[*count]))
		++*count;
	return first;
}

const struct symbol *symbol_table_find(struct symbol_table *table, uint64_t address)
{
	size_t count;
	const struct symbol *aliases = symbol_table_aliases(table, address, &count);
	const struct symbol *best = aliases;

	for (size_t i = 1; i < count; i++) {
		if (alias_compare(&aliases[i], best) < 0)
			best = &aliases[i];
	}
	return best;
}

bool symbol_table_is_in_stub(const struct symbol_table *table, uint64_t address)
{
	const struct symbol *nearest = NULL;

	for (guint i = 0; i < table->symbols->len; i++) {
		const struct symbol *symbol = &g_array_index(table->symbols, struct symbol, i);

		if (symbol->address <= address && (!nearest || symbol->address > nearest->address))
			nearest = symbol;
	}
	return nearest && !nearest->size && address - nearest->address < MAX_STUB_BYTES &&
	       g_strv_contains(stubs, nearest->name);
}

const struct symbol *symbol_table_all(const struct symbol_table *table, size_t *count)
{
	*count = table->symbols->len;
	return (const struct symbol *)(void *)table->symbols->data;
}
