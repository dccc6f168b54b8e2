#include "analyzer/census/module_file.h"

#include <string.h>

static const char *const libc_names[LIBC_SYMBOL_COUNT] = {
	[LIBC_EXIT] = "exit",
	[LIBC_LOADER_GLOBALS] = "__nptl_rtld_global",
	[LIBC_DESCRIPTOR_BYTES] = "_thread_db_sizeof_pthread",
	[LIBC_DESCRIPTOR_LIST] = "_thread_db_pthread_list",
	[LIBC_USED_STACKS] = "_thread_db_rtld_global__dl_stack_used",
	[LIBC_USER_STACKS] = "_thread_db_rtld_global__dl_stack_user",
	[LIBC_TLS_MODULE_ID] = "_thread_db_link_map_l_tls_modid",
	[LIBC_TLS_OFFSET] = "_thread_db_link_map_l_tls_offset",
};

/* These pass no hook, and leave no mark on the trace. */
static const char *const unseen_allocators[] = {"__libc_malloc", "__libc_calloc", "__libc_realloc",
						"__libc_memalign", NULL};

static void symbol_take(struct module_file *file, const GElf_Sym *symbol, const char *name)
{
	if (symbol->st_shndx == SHN_UNDEF) {
		file->allocates_unseen |= g_strv_contains(unseen_allocators, name);
		file->asks_usable_size |=
			!strcmp(name, "malloc_usable_size") || !strcmp(name, "nallocx");
		/* tcmalloc and mimalloc also have it with a prefix. */
		file->calls_pvalloc |= g_str_has_suffix(name, "pvalloc");
		return;
	}
	for (int i = 0; i < LIBC_SYMBOL_COUNT; i++)
		if (!strcmp(name, libc_names[i]))
			file->libc_symbols[i] = *symbol;
}

struct module_file *module_file_create(struct elf_file *elf)
{
	struct module_file *file = g_new0(struct module_file, 1);
	Elf_Scn *section = elf_file_section(elf, ".dynsym");
	GElf_Shdr header;
	Elf_Data *symbols = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
	GElf_Sym symbol;

	file->elf = elf;
	file->cfi = dwarf_getcfi_elf(elf->elf);
	for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++)
		symbol_take(file, &symbol,
			    elf_strptr(elf->elf, header.sh_link, symbol.st_name) ?: "");
	return file;
}

void module_file_destroy(struct module_file *file)
{
	if (!file)
		return;
	if (file->cfi)
		dwarf_cfi_end(file->cfi);
	elf_file_close(file->elf);
	g_free(file);
}
