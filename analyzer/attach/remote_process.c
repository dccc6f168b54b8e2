#include "analyzer/attach/remote_process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/attach/attach_error.h"
#include "analyzer/attach/permission.h"
#include "analyzer/base/proc_files.h"

/* A module's first bytes hold its headers and its build ID. */
#define IDENTITY_BYTES 1024
/* The loader's list is read while it may change. */
#define MAX_LINK_MAPS 4096

bool remote_read(const struct remote_process *process, uint64_t address, void *data, size_t bytes)
{
	return pread(process->memory, data, bytes, (off_t)address) == (ssize_t)bytes;
}

bool remote_write(const struct remote_process *process, uint64_t address, const void *data,
		  size_t bytes)
{
	return pwrite(process->memory, data, bytes, (off_t)address) == (ssize_t)bytes;
}

static const struct remote_mapping *mapping_at(const struct remote_process *process, guint index)
{
	return &g_array_index(process->mappings, struct remote_mapping, index);
}

const struct remote_mapping *remote_mapping_at(const struct remote_process *process,
					       uint64_t address)
{
	for (guint i = 0; i < process->mappings->len; i++)
		if (remote_range_has(mapping_at(process, i)->range, address))
			return mapping_at(process, i);
	return NULL;
}

const struct remote_symbol *remote_symbol_find(const struct remote_module *module, const char *name)
{
	size_t length = strlen(name);

	for (guint i = 0; i < module->symbols->len; i++) {
		const struct remote_symbol *symbol =
			&g_array_index(module->symbols, struct remote_symbol, i);

		/* In a file that is not stripped, the name may end with its default version. */
		if (!strncmp(symbol->name, name, length) &&
		    (!symbol->name[length] || g_str_has_prefix(symbol->name + length, "@@")))
			return symbol;
	}
	return NULL;
}

uint64_t remote_address(const struct remote_module *module, const char *name)
{
	const struct remote_symbol *symbol = remote_symbol_find(module, name);

	return symbol ? symbol->range.start : 0;
}

bool remote_module_is_ustacks(const struct remote_module *module)
{
	return remote_address(module, "ustack_request_v1");
}

static void mappings_parse(struct remote_process *process)
{
	for (char *rest = process->maps, *line; (line = strsep(&rest, "\n")) && *line;) {
		struct proc_mapping parsed = proc_mapping_parse(line);
		struct remote_mapping mapping = {
			.range = {parsed.start, parsed.end},
			.offset = parsed.offset,
			.inode = parsed.inode,
			.is_executable = parsed.is_executable,
			.path = parsed.path,
		};

		g_array_append_val(process->mappings, mapping);
	}
}

static Elf *file_load(const char *path, const char *identity)
{
	char start[IDENTITY_BYTES];
	struct stat status;
	int fd = !stat(path, &status) && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC)
								 : -1;
	Elf *elf = NULL;

	if (fd < 0)
		return NULL;
	if (read(fd, start, sizeof(start)) == sizeof(start) &&
	    !memcmp(start, identity, sizeof(start)))
		elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	if (elf)
		elf_cntl(elf, ELF_C_FDDONE);
	close(fd);
	return elf;
}

/* Puts the mappings from @first to before @end back where they were in the file. */
static Elf *image_load(const struct remote_process *process, struct remote_module *module,
		       guint first, guint end)
{
	size_t bytes = 0;

	for (guint i = first; i < end; i++) {
		const struct remote_mapping *mapping = mapping_at(process, i);

		bytes = MAX(bytes, mapping->offset + mapping->range.end - mapping->range.start);
	}
	module->image = g_try_malloc0(bytes);
	if (!module->image)
		return NULL;
	for (guint i = first; i < end; i++) {
		const struct remote_mapping *mapping = mapping_at(process, i);

		if (mapping->inode == mapping_at(process, first)->inode)
			remote_read(process, mapping->range.start, module->image + mapping->offset,
				    mapping->range.end - mapping->range.start);
	}

	/* The section headers are not loaded. */
	Elf64_Ehdr *header = (Elf64_Ehdr *)module->image;

	header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
	return elf_memory(module->image, bytes);
}

static void module_add(struct remote_process *process, guint first, guint end)
{
	const struct remote_mapping *mapping = mapping_at(process, first);
	char identity[IDENTITY_BYTES];

	if (!remote_read(process, mapping->range.start, identity, sizeof(identity)) ||
	    memcmp(identity, ELFMAG, SELFMAG) != 0 || identity[EI_CLASS] != ELFCLASS64)
		return;

	struct remote_module *module = g_new0(struct remote_module, 1);
	g_autofree char *rooted = g_strdup_printf("/proc/%d/root%s", process->view, mapping->path);
	g_autofree char *executable = g_strdup_printf("/proc/%d/exe", process->view);

	module->range.start = mapping->range.start;
	module->range.end = mapping_at(process, end - 1)->range.end;
	module->path = mapping->path;
	module->symbols = g_array_new(FALSE, FALSE, sizeof(struct remote_symbol));
	module->elf = file_load(rooted, identity)
			      ?: file_load(executable, identity)
			      ?: image_load(process, module, first, end);
	module->dwfl = dwfl_report_module(process->dwfl, module->path, module->range.start,
					  module->range.end);
	g_ptr_array_add(process->modules, module);
}

static void modules_find(struct remote_process *process)
{
	for (guint first = 0, end; first < process->mappings->len; first = end) {
		const struct remote_mapping *head = mapping_at(process, first);
		bool has_code = head->is_executable;

		end = first + 1;
		if (head->offset || (!head->inode && strcmp(head->path, "[vdso]") != 0))
			continue;
		for (; head->inode && end < process->mappings->len; end++) {
			const struct remote_mapping *mapping = mapping_at(process, end);

			if (mapping->inode != head->inode ||
			    (!mapping->offset &&
			     mapping->range.start != mapping_at(process, end - 1)->range.end))
				break;
			has_code |= mapping->is_executable;
		}
		if (has_code)
			module_add(process, first, end);
	}
}

static int elf_hand_over(G_GNUC_UNUSED Dwfl_Module *dwfl, void **data,
			 G_GNUC_UNUSED const char *name, G_GNUC_UNUSED Dwarf_Addr base,
			 G_GNUC_UNUSED char **file_name, Elf **elf)
{
	struct remote_module *module = *data;

	/* A second reference, which libdw drops. */
	*elf = module->elf ? elf_begin(-1, ELF_C_READ, module->elf) : NULL;
	return -1;
}

static int debuginfo_refuse(G_GNUC_UNUSED Dwfl_Module *dwfl, G_GNUC_UNUSED void **data,
			    G_GNUC_UNUSED const char *name, G_GNUC_UNUSED Dwarf_Addr base,
			    G_GNUC_UNUSED const char *file_name, G_GNUC_UNUSED const char *link,
			    G_GNUC_UNUSED GElf_Word crc, G_GNUC_UNUSED char **found)
{
	return -1;
}

static void symbols_read(struct remote_module *module)
{
	void **data;

	if (!module->dwfl)
		return;
	dwfl_module_info(module->dwfl, &data, NULL, NULL, NULL, NULL, NULL, NULL);
	*data = module;

	int count = dwfl_module_getsymtab(module->dwfl);

	for (int i = MAX(dwfl_module_getsymtab_first_global(module->dwfl), 0); i < count; i++) {
		struct remote_symbol symbol;
		GElf_Sym entry;

		symbol.name = dwfl_module_getsym_info(module->dwfl, i, &entry, &symbol.range.start,
						      NULL, NULL, NULL);
		if (!symbol.name || entry.st_shndx == SHN_UNDEF || !entry.st_size ||
		    GELF_ST_BIND(entry.st_info) == STB_LOCAL)
			continue;
		symbol.range.end = symbol.range.start + entry.st_size;
		g_array_append_val(module->symbols, symbol);
	}
}

static const struct remote_module *module_at(const struct remote_process *process, uint64_t address)
{
	for (guint i = 0; i < process->modules->len; i++) {
		const struct remote_module *module = process->modules->pdata[i];

		if (remote_range_has(module->range, address))
			return module;
	}
	return NULL;
}

/* After dlmopen there are several. The program's own is in the loader's first list. */
static const struct remote_module *libc_find(const struct remote_process *process)
{
	struct r_debug debug;
	struct link_map map;

	if (!remote_read(process, remote_address(process->loader, "_r_debug"), &debug,
			 sizeof(debug)))
		return NULL;
	map.l_next = debug.r_map;
	for (int i = 0; i < MAX_LINK_MAPS && map.l_next &&
			remote_read(process, (uintptr_t)map.l_next, &map, sizeof(map));
	     i++) {
		const struct remote_module *module = module_at(process, (uintptr_t)map.l_ld);

		if (module && remote_address(module, "gnu_get_libc_version"))
			return module;
	}
	return NULL;
}

static bool has_interpreter(const struct remote_process *process)
{
	size_t bytes = 0;
	g_autofree Elf64_auxv_t *entries = (Elf64_auxv_t *)proc_read(process->view, "auxv", &bytes);

	for (size_t i = 0; i < bytes / sizeof(*entries); i++)
		if (entries[i].a_type == AT_BASE)
			return entries[i].a_un.a_val;
	return false;
}

bool remote_process_is_current(const struct remote_process *process)
{
	char byte;

	/* An address that is not mapped fails. Only memory that has gone reads as empty. */
	return pread(process->memory, &byte, 1, 0) != 0;
}

static bool runtime_find(struct remote_process *process, GError **error)
{
	const struct remote_module *first = process->modules->len ? *process->modules->pdata : NULL;
	GElf_Ehdr header;

	if (!remote_process_is_current(process))
		return attach_fail(error, ATTACH_ERROR_NOT_NOW, "it is starting another program");
	if (!first || !gelf_getehdr(first->elf, &header) || header.e_machine != EM_X86_64)
		return attach_fail(
			error, ATTACH_ERROR_FAILED,
			"it is not an x86-64 program; start it under `ustack record --`");
	for (guint i = 0; i < process->modules->len && !process->loader; i++)
		if (remote_address(process->modules->pdata[i], "_rtld_global"))
			process->loader = process->modules->pdata[i];
	process->libc = process->loader ? libc_find(process) : NULL;
	if (!process->libc && !has_interpreter(process))
		return attach_fail(error, ATTACH_ERROR_FAILED,
				   "it is statically linked, so no library can be loaded into it; "
				   "link it dynamically");
	if (!process->loader)
		return attach_fail(error, ATTACH_ERROR_FAILED,
				   "its C library is not glibc, and ustack works with no other");
	if (!process->libc)
		return attach_fail(error, ATTACH_ERROR_NOT_NOW, "it has not loaded its C library");
	return remote_address(process->libc, "_dl_find_object") ||
	       attach_fail(error, ATTACH_ERROR_FAILED, "its glibc is older than 2.35");
}

static void module_free(void *data)
{
	struct remote_module *module = data;

	elf_end(module->elf);
	g_free(module->image);
	g_array_unref(module->symbols);
	g_free(module);
}

static bool memory_open(struct remote_process *process, GError **error)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/mem", process->view);

	process->memory = open(path, O_RDWR | O_CLOEXEC);
	if (process->memory < 0 && (errno == EACCES || errno == EPERM))
		return permission_explain(process->view, error);

	size_t vector_bytes = 0;
	g_autofree char *vector = proc_read(process->view, "auxv", &vector_bytes);

	/* The kernel fills the vector in at the end of an exec. */
	if (process->memory >= 0 && vector_bytes > sizeof(Elf64_auxv_t))
		process->maps = proc_read(process->view, "maps", NULL);
	return (process->maps && *process->maps) ||
	       (proc_living_thread(process->pid)
			? attach_fail(error, ATTACH_ERROR_NOT_NOW, "it has no memory of its own")
			: attach_fail(error, ATTACH_ERROR_GONE, "it has ended"));
}

static bool process_load(struct remote_process *process, GError **error)
{
	if (!memory_open(process, error))
		return false;
	mappings_parse(process);
	modules_find(process);
	dwfl_report_end(process->dwfl, NULL, NULL);
	for (guint i = 0; i < process->modules->len; i++)
		symbols_read(process->modules->pdata[i]);
	return runtime_find(process, error);
}

struct remote_process *remote_process_open(pid_t pid, GError **error)
{
	static const Dwfl_Callbacks callbacks = {.find_elf = elf_hand_over,
						 .find_debuginfo = debuginfo_refuse};
	struct remote_process *process = g_new0(struct remote_process, 1);

	process->pid = pid;
	process->view = proc_living_thread(pid);
	process->mappings = g_array_new(FALSE, FALSE, sizeof(struct remote_mapping));
	process->modules = g_ptr_array_new_with_free_func(module_free);
	process->dwfl = dwfl_begin(&callbacks);
	if (process_load(process, error))
		return process;
	remote_process_close(process);
	return NULL;
}

void remote_process_close(struct remote_process *process)
{
	dwfl_end(process->dwfl);
	g_ptr_array_unref(process->modules);
	g_array_unref(process->mappings);
	g_free(process->maps);
	if (process->memory >= 0)
		close(process->memory);
	g_free(process);
}
